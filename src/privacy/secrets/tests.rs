use proptest::prelude::*;

use super::Secret::{self, Authorization, Key, Password, Signature, Token};
use super::mask;
use crate::fixture::Fixture;
use crate::model::{Annotation, Connection, DataSource, Draft, LiveConnection};
use crate::read::Contents;
use crate::syntax::{dax, m};

/// A made-up credential. The cases write it as `§`.
const VALUE: &str = "k3V8rn5cQ2xw7Lp9zT4m";

fn stored(contents: &Contents) -> String {
    serde_json::to_string(&(&contents.inputs, &contents.models, &contents.reports)).unwrap()
}

/// Masks, and gives the kinds found.
/// It also checks that the value is gone, and that masking again changes nothing.
#[track_caller]
fn kinds(fixture: Fixture) -> Vec<Secret> {
    let mut contents = fixture.contents;
    mask(&mut contents);
    let once = stored(&contents);
    assert!(!once.contains(VALUE), "{once}");
    mask(&mut contents);
    assert_eq!(stored(&contents), once);
    for query in &contents.models[0].shared_queries {
        assert_eq!(
            m::parse(&query.expression.text).error,
            None,
            "{}",
            query.expression.text
        );
    }
    Secret::masked_in(&once).map(|(secret, _)| secret).collect()
}

fn queries(queries: &[(&str, &str)]) -> Fixture {
    queries.iter().fold(Fixture::new(), |fixture, (name, m)| {
        fixture.shared_query(name, &m.replace('§', VALUE))
    })
}

#[test]
fn a_credential_inside_a_literal_or_comment_is_masked() {
    for (code, wanted) in [
        (
            r#"Odbc.Query("Server=hr;Uid=me;Pwd=§", "select 1")"#,
            Password,
        ),
        (
            r#"OleDb.DataSource("Provider=X; Password = two §;User ID=me")"#,
            Password,
        ),
        (r#"Odbc.DataSource("Uid=me;Pwd={a;§};")"#, Password),
        (r#"Odbc.DataSource("Uid=me;Password=""a;§"";")"#, Password),
        (r#"Odbc.DataSource("Uid=me;Pwd=a""§;")"#, Password),
        (
            r#""AccountName=a;AccountKey=§==;EndpointSuffix=core.windows.net""#,
            Password,
        ),
        (
            r#"Web.Contents("ftp://me:§@files.example.com/a.csv")"#,
            Password,
        ),
        (
            r#"Web.Contents("https://example.com/login?user=me&password=§&x=1")"#,
            Password,
        ),
        (
            r#"Sql.Database("s", "d",
                [Query = "select * from openrowset('x', 'Uid=me;Pwd=§', 'q')"])"#,
            Password,
        ),
        (
            r#"Web.Contents("https://a.blob.core.windows.net/c?sv=2024&sig=§%3D")"#,
            Signature,
        ),
        (r#"let SasToken = "sv=2024&sig=§" in SasToken"#, Signature),
        (r#""Uid=me;Pwd=Example1!""#, Password),
        (r#"[Headers = [Authorization = "Bearer §"]]"#, Authorization),
        (r#"[Headers = [#"authorization" = "§"]]"#, Authorization),
        (
            r#"Json.Document("{""Authorization"": ""Token §""}")"#,
            Authorization,
        ),
        (r#"{"ghp_§0123456789abcdef"}"#, Token),
        (r#"{"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§"}"#, Token),
        (
            r#""-----BEGIN PRIVATE KEY-----#(lf)§§§#(lf)-----END PRIVATE KEY-----""#,
            Token,
        ),
        (r#"Web.Contents("https://example.com/v1?api_key=§")"#, Key),
        (
            r#"Web.Contents("https://f.azurewebsites.net/api/run?code=§")"#,
            Key,
        ),
        (
            r#"Text.ToBinary("grant_type=client_credentials&client_secret=§")"#,
            Key,
        ),
        (
            r#"Text.ToBinary("{""user"": ""me"", ""password"": ""§""}")"#,
            Key,
        ),
        ("// Odbc.Query(\"Uid=me;Pwd=§\", \"q\")\n1", Password),
        ("/* API key: §*/ 1", Key),
        ("// token = \"§\",\n1", Key),
    ] {
        assert_eq!(kinds(queries(&[("Q", code)])), [wanted], "{code}");
    }
}

#[test]
fn a_literal_is_followed_to_where_it_is_used() {
    let parameter = r#""§" meta [IsParameterQuery = true, Type = "Text"]"#;
    for (code, wanted) in [
        (
            r#"[Headers = [Authorization = "Bearer " & P]]"#,
            Authorization,
        ),
        (
            r#"let a = P, b = "Bearer " & Text.Trim(a) in b"#,
            Authorization,
        ),
        (
            r#"Odbc.DataSource("Uid=me;Pwd=" & P & ";Database=d")"#,
            Password,
        ),
        (r#"Text.Combine({"Uid=me;Pwd=", P})"#, Password),
        (r#"let start = Server & ";Pwd=" in start & P"#, Password),
        (r#""ftp://" & User & ":" & P & "@example.com""#, Password),
        (r#"[Query = [appid = P]]"#, Key),
        (r#"Odbc.DataSource([Driver = "x", Pwd = P])"#, Password),
        (
            r#"[Authorization = "Basic " & Binary.ToText(Text.ToBinary("reporting" & ":" & P))]"#,
            Authorization,
        ),
        (
            r#"[Headers = [#"x-api-key" = if true then P else null]]"#,
            Key,
        ),
        (
            r#"let s = [a = P]
                in "https://example.com?access_token=" & Uri.EscapeDataString(s[a])"#,
            Key,
        ),
        (
            r#"let get = (t) => [Authorization = "Bearer " & t] in get(P)"#,
            Authorization,
        ),
    ] {
        assert_eq!(
            kinds(queries(&[("P", parameter), ("Q", code)])),
            [wanted],
            "{code}"
        );
    }
    let with_default = r#""a1b2c3d4e5" meta [IsParameterQuery = true, List = {"§"}]"#;
    assert_eq!(kinds(queries(&[("ApiKey", with_default)])), [Key, Key]);
}

#[test]
fn innocent_code_is_left_alone() {
    for code in [
        r#"Web.Contents("https://example.com", [ApiKeyName = "api_key_2024"])"#,
        r#"[Authorization = "Bearer <token>", Password = "",
            ApiKey = "YOUR_API_KEY_1", Secret = "xxxxxxxx1"]"#,
        r#"Odbc.DataSource("Uid={0};Pwd={1};")"#,
        r#"Text.Format("Uid=#{0};Pwd=#{1}", {a, b})"#,
        r#"Odbc.DataSource("Uid=me;Pwd=" & Unknown & ";Database=sales")"#,
        r#"Source{[Key = "0f8fad5bd9cb469fa16570867728950e"]}[Data]"#,
        r#"let #"Renamed Password" = Table.RenameColumns(t, {{"pwd", "Password"}})
            in #"Renamed Password""#,
        r#"let token = Json.Document(r)[access_token], nextToken = "a1b2c3d4e5f6"
            in [Authorization = "Bearer " & token]"#,
        r#""select u.password from u where u.password = v.password and token = 'reset'""#,
        r#""update t set a = 1, password=old.password""#,
        r#"{"Basic Information", "Bearer bonds", "ASIA PACIFIC 2024 REGION",
            "task-0123456789abcdef0123456789abcdef"}"#,
        r#""https://app.powerbi.com/view?r=eyJrIjoiMTIzNDU2Nzg5MGFiY2RlZjEyMzQ1Njc4OTAifQ""#,
        r#""https://example.com:8080/a?mail=me@example.com&key=sales""#,
        "// Password: ask the owner. Token = result of step 1\n1",
        "// Odbc.DataSource(\"Uid=me;Pwd=\" & Pwd & \";\")\n1",
    ] {
        assert_eq!(kinds(queries(&[("Q", code)])), [], "{code}");
    }
}

#[test]
fn dax_is_masked_and_still_parses() {
    for code in [
        r#""https://maps.example.com/i?api_key=§&c=" & [City]"#,
        r#"VAR k = "§" RETURN "https://maps.example.com/i?key=" & k"#,
        r#"VAR _apiKey = "§" RETURN _apiKey"#,
        r#"IF(SELECTEDVALUE(T[Password]) = "§", 1)"#,
        "1 -- secret: §",
    ] {
        let fixture = Fixture::new().measure("T[M]", &code.replace('§', VALUE));
        assert_eq!(kinds(fixture.clone()), [Key], "{code}");
        assert_eq!(
            dax::parse(
                &fixture.build().0.models[0].tables[0].measures[0]
                    .expression
                    .text
            )
            .error,
            None
        );
    }
    let split = Fixture::new()
        .measure("T[K]", &format!("\"{VALUE}\""))
        .measure("T[M]", r#""https://e.com?token=" & T[K]"#);
    assert_eq!(kinds(split), [Key]);
    assert_eq!(
        kinds(
            Fixture::new()
                .measure("T[Password]", r#""Mot de passe""#)
                .measure("T[M]", r#""Password: " & "Required""#)
        ),
        []
    );
}

#[test]
fn every_copy_goes_too_even_in_a_name() {
    let name = format!("feed?id={VALUE}");
    let old = format!("section Section1; shared Old = f(\"{VALUE}\");");
    let fixture = queries(&[("Q", r#""Pwd=§;""#)])
        .table(&name, &["A"])
        .measure("T[M]", &format!("COUNTROWS('{name}')"))
        .edit_measure("T[M]", |measure| {
            measure.description = format!("Uses {VALUE}.")
        })
        .edit(|contents| {
            contents.inputs[0].drafts.push(Draft {
                expression: (*old).into(),
                ..Draft::default()
            })
        });
    assert!(kinds(fixture.clone()).len() > 4);
    let tables = &fixture.build().0.models[0].tables;
    assert_eq!(
        tables[1].measures[0].expression.text,
        format!("COUNTROWS('{}')", tables[0].name)
    );
}

#[test]
fn a_password_that_is_an_ordinary_word_is_masked_only_where_it_is_one() {
    let fixture = queries(&[("Q", r#"Odbc.Query("Pwd=sales;", "select * from sales")"#)])
        .measure("sales[M]", "COUNTROWS(sales)");
    assert_eq!(kinds(fixture), [Password]);
}

#[test]
fn texts_outside_queries_are_masked() {
    let connection = || format!("Data Source=s;Password={VALUE}");
    let section = format!("section Section1; shared P = \"{VALUE}\"; shared Q = \"Bearer \" & P;");
    for fixture in [
        Fixture::new().edit_model(|model| {
            model.data_sources.push(DataSource {
                connection_string: connection(),
                ..DataSource::default()
            })
        }),
        Fixture::new().edit_model(|model| {
            model.annotations.push(Annotation {
                name: "ClientSecret".into(),
                value: VALUE.into(),
            })
        }),
        Fixture::new().edit_measure("T[M]", |measure| {
            measure.expression.error = Some(connection())
        }),
        Fixture::new().edit_report(|report| {
            report.connection = Connection::Live(LiveConnection {
                server: connection(),
                ..LiveConnection::default()
            })
        }),
        Fixture::new().edit(|contents| {
            contents.inputs[0].drafts.push(Draft {
                expression: (*section).into(),
                ..Draft::default()
            })
        }),
    ] {
        assert_eq!(kinds(fixture).len(), 1);
    }
}

/// What the patterns react to, for building texts at random.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "Pwd", "sig", "Authorization", "key", "Bearer ", "=", ":", ";", "&", "?", "\"", "'", "\\", "{",
    "}", " ", "é", "\n", "#(", "://", "@", VALUE,
];

proptest! {
    #[test]
    fn any_literal_stays_one_literal(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24),
    ) {
        let text = pieces.concat();
        let mut contents = Fixture::new()
            .shared_query("Password", &m::quote(&text))
            .shared_query("Raw", &text)
            .measure("T[M]", &text)
            .contents;
        mask(&mut contents);
        let tree = m::parse(&contents.models[0].shared_queries[0].expression.text);
        prop_assert!(tree.error.is_none() && tree.text(tree.root()).is_some());
    }
}
