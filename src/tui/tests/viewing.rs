use super::*;

#[test]
fn a_linked_marker_leads_to_its_layer_and_back() {
    let mut journey = Journey::samples();
    journey.press("/salt\n").shows("2 layers").press("m").shows("· Coast").shows("Low Tide").shows("Dunes");
    journey.press("\n").shows("· Sea Cave").shows("Pool").hides("Low Tide").press("\t\n").shows("· Coast");
    journey.press("]").shows("· Sea Cave").press("⎋").shows("History");
}

#[test]
fn panning_zooming_and_each_overlay_change_the_picture() {
    let mut journey = Journey::samples();
    let whole = journey.press("/guard\n").shows("Gravewright").press("m").buffer();
    let map = |buffer: &Buffer| {
        (2..20).flat_map(|y| (1..58).map(move |x| (x, y))).map(|at| buffer[at].clone()).collect::<Vec<_>>()
    };
    for (there, back) in [("1", "1"), ("2", "2"), ("3", "3"), ("→", "0"), ("+", "0")] {
        assert!(map(&journey.press(there).buffer()) != map(&whole), "{there}");
        assert!(map(&journey.press(back).buffer()) == map(&whole), "{back}");
    }
}

#[test]
fn tiles_two_billion_cells_apart_are_drawn() {
    let files = Files::empty();
    let tiles = r#"{"-1000000000_-1000000000":{"z":"a"},"1000000000_1000000000":{"z":"a"}}"#;
    files.write("levels/far.json", format!(r##"{{"zones":{{"a":{{"name":"A","color":"#f00"}}}},"tiles":{tiles}}}"##));
    Journey::over(files).shows("2 tiles").press("m+→↓--").shows("Legend");
}

#[test]
fn a_level_that_is_no_map_does_not_blame_its_warning_for_not_being_drawn() {
    Journey::samples().press("/tide\nm").shows("only maps are drawn");
}
