use proptest::prelude::*;

use super::*;

const TEXT: &str = "\
# Heading
name: \"Ford #2\"   # not in the name
places:
routes:
  flow: [[0, 0],  # start
         gate, {x: 1, y: 2},]  # end
  block:
    # first
    - [0, 0]  # ä-ö
    - lat: 1  # north
      lon: 2
    - gate
  level:
  - [0, 0]
  - [1, 1]  # last
events:
  - when: {time: 3}
    do: [wait: ugv, resume: ugv]
time_limit: 1 min  # the end";

fn path(dotted: &str) -> Vec<String> {
    dotted.split('.').map(String::from).collect()
}

fn tree(text: &str) -> serde_json::Value {
    YamlDocument::parse(text, Path::new("")).unwrap().decode().unwrap()
}

fn comments(text: &str) -> Vec<&str> {
    let mut comments: Vec<_> = text.lines().filter_map(|line| Some(line.split_once("# ")?.1)).collect();
    comments.sort_unstable();
    comments
}

#[test]
fn a_change_touches_nothing_else() {
    let source = EditableYaml::parse(TEXT).unwrap();
    let changes = [
        (source.set(&path("routes.flow.1"), "[5, 5]"), "gate, {x", "[5, 5], {x"),
        (source.insert(&path("routes.block.3"), "ford"), "- gate\n", "- gate\n    - ford\n"),
        (source.remove(&path("routes.block.2")), "    - gate\n", ""),
        (source.set(&path("places.a: b"), "[1, 2]"), "places:", "places: {\"a: b\": [1, 2]}"),
        (source.set(&path("zones.yard"), "{}"), "the end", "the end\nzones:\n  yard: {}"),
    ];
    for (changed, old, new) in changes {
        assert_eq!(changed.unwrap(), TEXT.replace(old, new));
    }
    assert!(source.set(&path("name.first"), "1").unwrap_err().message.contains("not written out"));
    assert_eq!(source.decode(&path("routes.block.1")), Some(serde_json::json!({"lat": "1", "lon": "2"})));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_changes_keep_every_comment_and_do_what_they_say(
        changes in prop::collection::vec((0..4_usize, 0..4_usize, 0..4_usize), 1..8),
    ) {
        let (mut text, mut expected) = (TEXT.to_owned(), tree(TEXT));
        for (list, kind, index) in changes {
            let list = ["routes.flow", "routes.block", "routes.level", "events.0.do"][list];
            let items = expected.pointer_mut(&format!("/{}", list.replace('.', "/"))).unwrap().as_array_mut().unwrap();
            let (source, index) = (EditableYaml::parse(&text).unwrap(), index.min(items.len()));
            let item = path(&format!("{list}.{index}"));
            text = match kind {
                0 if index < items.len() => { items.remove(index); source.remove(&item) }
                1 if index < items.len() => { items[index] = "moved".into(); source.set(&item, "moved") }
                2 => { *items = vec!["whole".into()]; source.set(&path(list), "[whole]") }
                _ => { items.insert(index, "new".into()); source.insert(&item, "new") }
            }.unwrap();
            prop_assert_eq!(&tree(&text), &expected, "{}", text);
            prop_assert_eq!(comments(&text), comments(TEXT), "{}", text);
        }
    }
}
