//! The slices behind the frame, the inspector, and the views about publishing.

use wasm_bindgen::prelude::*;

use crate::output::views::{
    ObjectRef, ObjectRequest, inspection, overview, plan, search, sources, unused, verdict,
};
use crate::wasm::Session;
use crate::wasm::convert::{from_js, to_js};

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn overview(&self) -> Result<JsValue, JsValue> {
        to_js(&overview::overview(self.analysis()?))
    }

    #[wasm_bindgen(unchecked_return_type = "VerdictSlice")]
    pub fn verdict(&self) -> Result<JsValue, JsValue> {
        let analysis = self.analysis()?;
        to_js(&verdict::verdict(
            &analysis.context(),
            &analysis.outcome,
            analysis.gap_entries(),
        ))
    }

    #[wasm_bindgen(js_name = publishPlan, unchecked_return_type = "PlanSlice")]
    pub fn publish_plan(&self) -> Result<JsValue, JsValue> {
        let analysis = self.analysis()?;
        to_js(&plan::with_objects(
            &analysis.lineage.graph,
            analysis.plan().plan,
        ))
    }

    #[wasm_bindgen(js_name = sourceList, unchecked_return_type = "SourcesSlice")]
    pub fn source_list(&self) -> Result<JsValue, JsValue> {
        to_js(&sources::sources(&self.analysis()?.context()))
    }

    #[wasm_bindgen(js_name = unusedList, unchecked_return_type = "UnusedSlice")]
    pub fn unused_list(&self) -> Result<JsValue, JsValue> {
        let analysis = self.analysis()?;
        to_js(&unused::unused(
            &analysis.context(),
            analysis.unused().notes,
        ))
    }

    #[wasm_bindgen(js_name = unusedCsv)]
    pub fn unused_csv(&self) -> Result<String, JsValue> {
        Ok(crate::output::render::unused_csv(
            &self.analysis()?.unused(),
        ))
    }

    #[wasm_bindgen(unchecked_return_type = "DiffDocument | null")]
    pub fn changes(&self) -> Result<JsValue, JsValue> {
        to_js(&self.analysis()?.diff())
    }

    #[wasm_bindgen(unchecked_return_type = "SearchHits")]
    pub fn search(&self, text: &str) -> Result<JsValue, JsValue> {
        to_js(&search::search(&self.analysis()?.context(), text))
    }

    /// The first object that a `NAME` or an id stands for.
    #[wasm_bindgen(js_name = findObject, unchecked_return_type = "ObjectRef | null")]
    pub fn find_object(&self, name: &str) -> Result<JsValue, JsValue> {
        let graph = &self.analysis()?.lineage.graph;
        to_js(
            &graph
                .find(name)
                .first()
                .map(|object| ObjectRef::new(graph, *object)),
        )
    }

    #[wasm_bindgen(unchecked_return_type = "Inspection | null")]
    pub fn inspection(
        &self,
        #[wasm_bindgen(unchecked_param_type = "ObjectRequest")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        let (analysis, ObjectRequest { id }) = (self.analysis()?, from_js(request)?);
        let node = analysis.lineage.graph.by_id(id);
        to_js(&node.map(|node| {
            inspection::inspection(&analysis.context(), &analysis.outcome, node.object)
        }))
    }
}
