use super::*;

/// The tree on one line: `keyword name=value(children)`.
fn outline(text: &str) -> String {
    fn write(declarations: &[Declaration]) -> String {
        let one = |declaration: &Declaration| {
            let name = declaration
                .name
                .as_ref()
                .map(|name| format!(" <{name}>"))
                .unwrap_or_default();
            let value = match &declaration.value {
                Value::None => String::new(),
                Value::Text(text) => format!(":{text}"),
                Value::Expression(text, line) => format!("={text}@{line}"),
            };
            let children = format!("({})", write(&declaration.children)).replace("()", "");
            format!("{}{name}{value}{children}", declaration.keyword)
        };
        declarations.iter().map(one).collect::<Vec<_>>().join(", ")
    }
    let document = parse(text, usize::MAX);
    let errors = document
        .errors
        .iter()
        .map(|error| format!(" !{}", error.line));
    write(&document.roots) + &errors.collect::<String>()
}

const BLOCKS: &str = "table T\n\tmeasure M =\n\t\t\tVAR x = 1\n\n\t\t\t/// kept\n\t\tisHidden\n\n\
    \tpartition P = m\n\t\tsource =\n\t\t\t\tlet\n\t\t\t\t  column x\n";

#[test]
fn a_block_ends_at_its_owners_properties() {
    assert_eq!(
        outline(BLOCKS),
        "table <T>(measure <M>=VAR x = 1\n\n/// kept@3(isHidden), partition <P>=m@8(source=let\n  column x@10))"
    );
}

#[test]
fn any_indentation_and_line_end_give_one_tree() {
    let shared =
        "expression E =\n\t\tlet a = 1\n\t\tin a\n\tlineageTag: e\nfunction F =\n\t\t(x) => x\n";
    for text in [BLOCKS, shared, "function F =\n\t\t(x) => x\n"] {
        for spaces in [2, 3, 4, 8] {
            assert_eq!(
                outline(&text.replace('\t', &" ".repeat(spaces))),
                outline(text),
                "{spaces} spaces"
            );
        }
        assert_eq!(outline(&text.replace('\n', "\r\n")), outline(text));
    }
}

#[test]
fn a_fence_turns_indentation_off() {
    let text = "table T\n\tmeasure M = ```\n\t\t\t1 +  \ncolumn x\n\t\t\t```\n\t\tisHidden";
    assert_eq!(
        outline(text),
        "table <T>(measure <M>=1 +  \ncolumn x@3(isHidden))"
    );
}

#[test]
fn an_empty_expression_does_not_swallow_properties() {
    assert_eq!(
        outline("table T\n\tmeasure M =\n\n\t\tisHidden"),
        "table <T>(measure <M>=@3(isHidden))"
    );
}

#[test]
fn names_and_text_keep_their_punctuation() {
    assert_eq!(
        outline("column Cost(ms)/é\n\tformatString: h:nn"),
        "column <Cost(ms)/é>(formatString:h:nn)"
    );
    assert_eq!(
        outline("a: \"say \"\"hi\"\" \"\nb: \"Y\";;\"N\""),
        "a:say \"hi\" , b:\"Y\";;\"N\""
    );
    assert_eq!(split_names("'a.b''s'.c"), ["a.b's", "c"]);
}

#[test]
fn a_description_belongs_to_the_next_object() {
    let document = parse("/// One\n/// two\ntable T\n\tcolumn C", usize::MAX);
    assert_eq!(document.roots[0].description.as_deref(), Some("One\ntwo"));
    assert_eq!(document.roots[0].children[0].description, None);
}

#[test]
fn a_bad_line_costs_only_itself_and_what_is_under_it() {
    assert_eq!(
        outline("table T\n\tcolumn 'A\n\t\tisKey\n\tcolumn B"),
        "table <T>(column <B>) !2"
    );
    assert_eq!(
        outline("table T\n\tthis is not TMDL\n\tmeasure M =\n\t\tVAR x = 1"),
        "table <T> !2 !3"
    );
    assert_eq!(outline("table T\n\tmeasure M = ```\n\t\t1"), "table <T> !2");
}

#[test]
fn depth_and_size_are_limited() {
    let deep: String = (0..1000)
        .map(|depth| format!("{}a\n", "\t".repeat(depth)))
        .collect();
    assert_eq!(parse(&deep, usize::MAX).errors[0].line, 257);
    assert_eq!(parse("a\nb\nc", 2).errors[0].line, 3);
}
