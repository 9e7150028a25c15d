//! Makes the browser's types from the OpenAPI description.

use std::{env, fs};

use serde_json::Value;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/types.d.ts");
const UPDATE: &str = "UPDATE_TYPES";

fn joined(parts: impl Iterator<Item = String>, operator: &str) -> String {
    format!("({})", parts.collect::<Vec<_>>().join(operator))
}

fn object(schema: &Value) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        return format!("Record<string, {}>", type_of(&schema["additionalProperties"]));
    };
    let field = |(name, property): (&String, &Value)| {
        let mut required = schema["required"].as_array().into_iter().flatten();
        let mark = if required.any(|other| other == name) { "" } else { "?" };
        format!("  {name}{mark}: {};\n", type_of(property))
    };
    format!("{{\n{}}}", properties.iter().map(field).collect::<String>())
}

fn type_of(schema: &Value) -> String {
    let named = |name: &Value| match name.as_str() {
        Some("integer" | "number") => "number".into(),
        Some("array") => format!("{}[]", type_of(&schema["items"])),
        Some("object") => object(schema),
        Some(name @ ("string" | "boolean" | "null")) => name.into(),
        _ => panic!("no TypeScript for {schema}"),
    };
    if let Some(path) = schema["$ref"].as_str() {
        path.rsplit('/').next().unwrap().into()
    } else if let Some(values) = schema["enum"].as_array() {
        joined(values.iter().map(Value::to_string), " | ")
    } else if let Some(cases) = schema["oneOf"].as_array() {
        joined(cases.iter().map(type_of), " | ")
    } else if let Some(parts) = schema["allOf"].as_array() {
        joined(parts.iter().map(type_of), " & ")
    } else if let Some(names) = schema["type"].as_array() {
        joined(names.iter().map(named), " | ")
    } else {
        named(&schema["type"])
    }
}

#[test]
fn are_current() {
    let api = serde_json::to_value(crate::routes::described().1).unwrap();
    let mut text = format!(
        "// The server's messages, made from its OpenAPI description. Do not edit; run\n\
         // {UPDATE}=1 cargo test --workspace browser_types\n"
    );
    for (name, schema) in api["components"]["schemas"].as_object().unwrap() {
        text += &format!("\nexport type {name} = {};\n", type_of(schema));
    }
    if env::var_os(UPDATE).is_some() {
        fs::write(FILE, &text).unwrap();
    }
    let is_current = fs::read_to_string(FILE).unwrap().lines().eq(text.lines());
    assert!(is_current, "web/types.d.ts is out of date: run this test with {UPDATE}=1");
}
