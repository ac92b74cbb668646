//! JSON Schemas for editors. `schemars` derives them, and they are then loosened to what a [`crate::YamlDocument`] takes.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::{Located, ShortOrLong};

/// The schema of a `T`, in draft 7, which editors know best.
///
/// `schemars` does not read serde's `alias`, so a type lists those with `extend("aliases" = {alias: key})`.
pub fn json_schema<T: JsonSchema>(title: &str) -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    loosen(&mut schema);
    schema.insert("title".into(), title.into());
    schema.to_value()
}

/// Implements `JsonSchema` for a type that decodes itself, as the schema of another type.
#[macro_export]
macro_rules! schema_as {
    ([$($parameter:ident),*] $type:ty => $other:ty) => {
        impl<$($parameter: schemars::JsonSchema),*> schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                <$other>::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                generator.subschema_for::<$other>()
            }
        }
    };
}

schema_as!([T] Located<T> => T);

impl<Short: JsonSchema, Long: JsonSchema> JsonSchema for ShortOrLong<Short, Long> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}_or_{}", Short::schema_name(), Long::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Short>(), generator.subschema_for::<Long>()] })
    }
}

/// A scalar is text to the decoder, any value can be a `$parameter`, and a missing key may come from an included file.
fn loosen(schema: &mut Schema) {
    // A choice with settings can also be given by its name alone.
    if let Some(Value::Array(mut choices)) = schema.remove("oneOf") {
        let names =
            choices.iter().filter_map(|choice| {
                Some([choice["required"].get(0)?.clone()].into_iter().chain(
                    choice["aliases"].as_object().into_iter().flatten().map(|(alias, _)| json!(alias)),
                ))
            });
        let names: Vec<_> = names.flatten().collect();
        choices.extend((!names.is_empty()).then(|| json!({ "enum": names })));
        schema.insert("anyOf".into(), choices.into());
    }
    transform_subschemas(&mut loosen, schema);
    let Some(keywords) = schema.as_object_mut() else { return };
    // Descriptions come from doc comments, which are notes for us and not for users.
    keywords
        .retain(|keyword, _| !["required", "description", "default", "format"].contains(&keyword.as_str()));
    if let Some(Value::Object(aliases)) = keywords.remove("aliases") {
        for (alias, key) in aliases {
            keywords["properties"][alias] = keywords["properties"][key.as_str().unwrap_or_default()].clone();
        }
    }
    let types =
        keywords.get("type").map(|it| it.as_array().cloned().unwrap_or(vec![it.clone()])).unwrap_or_default();
    let is_choice = keywords.contains_key("enum") || keywords.contains_key("const");
    match types.first().and_then(Value::as_str) {
        Some(kind @ ("object" | "array")) => {
            keywords["type"] = json!([kind, "null"]);
            keywords
                .extend((kind == "object").then(|| ("patternProperties".into(), json!({ "^<<$": true }))));
        }
        Some("string") if !is_choice => keywords["type"] = json!(["string", "number", "boolean", "null"]),
        None | Some("null") if !is_choice => {}
        _ => *schema = json_schema!({ "anyOf": [*schema, { "type": "string", "pattern": "^\\$" }] }),
    }
}
