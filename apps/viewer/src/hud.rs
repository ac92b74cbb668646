//! The panels round the picture: the vehicles, the metrics, what has just happened, the time bar and the keys.

use nalgebra::{Point2, Vector2};
use reports::history::{HistoryItem, HistoryItemKind};
use reports::kit::{clock, key};
use scoring::Verdict;

use crate::metric_rows::{self, MetricRow, MetricState};
use crate::overlay::{
    AMBER, Colour, FAINT, GREEN, Overlay, RED, WHITE, faded, fitted, vehicle_colour, width,
};
use crate::timeline::{Timeline, TimelineFrame};
use crate::viewer::Viewer;

const MARGIN: f32 = 12.0;
const PADDING: f32 = 10.0;
const TEXT: f32 = 15.0;
const ROW: f32 = 19.0;
const BAR_HEIGHT: f32 = 54.0;

pub struct Hud<'a> {
    pub viewer: &'a Viewer,
    pub timeline: &'a Timeline,
    pub frame: &'a TimelineFrame,
    pub time: f64,
    pub paint: &'a mut Overlay,
}

/// How far along the time bar a point is, from 0 to 1, and whether it is on the bar.
pub fn along_time_bar(point: Point2<f32>, size: Vector2<f32>) -> (f64, bool) {
    (f64::from((point.x - MARGIN) / (size.x - 2.0 * MARGIN)).clamp(0.0, 1.0), point.y > size.y - BAR_HEIGHT)
}

/// What time is doing, in a word or two.
pub fn state(viewer: &Viewer, timeline: &Timeline) -> String {
    let (player, pace) = (&viewer.player, viewer.player.pace());
    let rate = pace.rate.map_or("flat out".into(), |rate| format!("{rate}×"));
    match (player.is_live(), pace.is_paused) {
        _ if timeline.is_complete && player.time >= timeline.head() => "ended".into(),
        _ if player.time > timeline.head() => format!("loading up to {}", clock(player.time)),
        (true, true) => "live, paused".into(),
        (true, false) => format!("live, {rate}"),
        (false, true) => "paused".into(),
        (false, false) => format!("playing, {rate}"),
    }
}

impl Hud<'_> {
    pub fn draw(mut self) {
        self.vehicles();
        if self.viewer.shows.metrics {
            self.metrics();
        }
        self.news();
        self.time_bar();
        if let Some(warning) = &self.timeline.warning {
            self.banner(warning);
        }
        if self.viewer.shows.keys {
            self.keys();
        }
    }

    fn vehicles(&mut self) {
        const WIDTH: f32 = 250.0;
        const MOST: usize = 8;
        let (scenario, followed) = (&self.viewer.run.scenario, self.viewer.camera.vehicle);
        let listed = (followed / MOST * MOST..scenario.vehicles.len()).take(MOST);
        let phase = self.frame.phase.map(|phase| format!("Phase: {}", scenario.phases[phase].name));
        let rows = listed.len() + usize::from(phase.is_some());
        self.paint.panel([MARGIN; 2], [WIDTH, 2.0 * PADDING + 24.0 + rows as f32 * ROW]);
        let (left, room, mut top) = (MARGIN + PADDING, WIDTH - 2.0 * PADDING, MARGIN + PADDING + 26.0);
        self.paint.write([left, MARGIN + PADDING - 1.0], 20.0, WHITE, &fitted(&scenario.name, 20.0, room));
        if let Some(phase) = phase {
            self.paint.write([left, top], TEXT, FAINT, &fitted(&phase, TEXT, room));
            top += ROW;
        }
        for index in listed {
            let (vehicle, colour) =
                (&self.frame.vehicles[index], if index == followed { WHITE } else { FAINT });
            let speed = format!(
                "{}{:.*} km/h",
                if vehicle.is_operated { "by hand, " } else { "" },
                usize::from(3.6 * vehicle.speed.abs() < 9.95),
                3.6 * vehicle.speed.abs()
            );
            let name = fitted(&scenario.vehicles[index].name, TEXT, room - 24.0 - width(&speed, TEXT));
            if index == followed {
                self.paint.fill([MARGIN, top - 2.0], [WIDTH, ROW], faded(WHITE, 28));
            }
            self.paint.fill([left, top + 3.0], [9.0; 2], vehicle_colour(index));
            self.paint.write([left + 16.0, top], TEXT, colour, &name);
            self.paint.write_up_to([left + room, top], TEXT, colour, &speed);
            top += ROW;
        }
    }

    /// Those of the followed vehicle so far; and at the end, the report's.
    fn metrics(&mut self) {
        const WIDTH: f32 = 340.0;
        const SMALL: f32 = 14.0;
        const LINE: f32 = 17.0;
        let (scenario, followed) = (&self.viewer.run.scenario, self.viewer.camera.vehicle);
        let report = self.timeline.report.as_ref().filter(|report| self.time + 0.01 >= report.sim_time_s);
        let last = report.map(|report| metric_rows::of(&report.metrics, scenario));
        let all = last.as_ref().or(self.timeline.gauges.around(self.time).map(|[(_, gauges), _]| gauges));
        let is_shown = |row: &&MetricRow| row.vehicle.is_none_or(|vehicle| vehicle == followed);
        let mut rows: Vec<&MetricRow> = all.into_iter().flatten().filter(is_shown).collect();
        let room = ((0.6 * self.paint.size.y - 60.0) / LINE).max(1.0) as usize;
        let left_out = rows.len().saturating_sub(room);
        if left_out > 0 {
            rows.sort_by_key(|row| row.standing);
            rows.truncate(room);
        }

        let (left, right) =
            (self.paint.size.x - MARGIN - WIDTH + PADDING, self.paint.size.x - MARGIN - PADDING);
        let lines = rows.len() + usize::from(left_out > 0);
        self.paint.panel([left - PADDING, MARGIN], [WIDTH, 2.0 * PADDING + 22.0 + lines as f32 * LINE]);
        let (heading, colour) = match report {
            None => (format!("{} so far", scenario.vehicles[followed].name), WHITE),
            Some(report) => {
                let score = report.score.map_or(String::new(), |score| format!(", score {score}"));
                let colour = match report.verdict {
                    Verdict::Pass => GREEN,
                    Verdict::Fail => RED,
                    Verdict::Invalid => AMBER,
                };
                (format!("{}{score}", key(report.verdict).to_uppercase()), colour)
            }
        };
        let mut top = MARGIN + PADDING;
        self.paint.write([left, top - 1.0], 17.0, colour, &fitted(&heading, 17.0, WIDTH - 80.0));
        self.paint.write_up_to([right, top + 1.0], SMALL, FAINT, "limit");
        top += 24.0;
        for row in rows {
            let colour = match row.standing {
                MetricState::Failed => RED,
                MetricState::Over => AMBER,
                MetricState::Open => WHITE,
                MetricState::Passed => GREEN,
            };
            let room = right - left - 88.0 - width(&row.value, SMALL);
            self.paint.write([left, top], SMALL, FAINT, &fitted(&row.title, SMALL, room));
            self.paint.write_up_to([right - 80.0, top], SMALL, colour, &row.value);
            self.paint.write_up_to([right, top], SMALL, FAINT, &row.limit);
            top += LINE;
        }
        if left_out > 0 {
            self.paint.write([left, top], SMALL, FAINT, &format!("and {left_out} more"));
        }
    }

    /// The last few things that happened.
    fn news(&mut self) {
        /// In seconds.
        const LIFETIME: f64 = 15.0;
        let is_recent =
            |moment: &&HistoryItem| (0.0..LIFETIME).contains(&(self.time - moment.tick.seconds()));
        for (row, moment) in self.timeline.moments.iter().rev().filter(is_recent).take(5).enumerate() {
            let words = format!("{}   {}", clock(moment.tick.seconds()), moment.text);
            let words = fitted(&words, TEXT, 0.6 * self.paint.size.x);
            let top = self.paint.size.y - BAR_HEIGHT - 6.0 - 24.0 * (row + 1) as f32;
            self.paint.panel([MARGIN, top], [width(&words, TEXT) + 2.0 * PADDING, 22.0]);
            self.paint.write([MARGIN + PADDING, top + 3.0], TEXT, colour_of(moment.kind), &words);
        }
    }

    fn time_bar(&mut self) {
        let (size, duration) = (self.paint.size, self.timeline.duration());
        let (top, length) = (size.y - BAR_HEIGHT, size.x - 2.0 * MARGIN);
        let along = |time: f64| length * (time / duration.max(1e-3)).min(1.0) as f32;
        self.paint.panel([0.0, top], [size.x, BAR_HEIGHT]);
        for (until, opacity) in [(duration, 30), (self.timeline.head(), 50), (self.time, 170)] {
            self.paint.fill([MARGIN, top + 15.0], [along(until), 4.0], faded(WHITE, opacity));
        }
        for (kind, mark) in [
            (HistoryItemKind::Event, [2.0, 5.0]),
            (HistoryItemKind::StackWarning, [2.0, 5.0]),
            (HistoryItemKind::Operator, [2.0, 8.0]),
            (HistoryItemKind::Phase, [2.0, 8.0]),
            (HistoryItemKind::Incident, [4.0, 9.0]),
        ] {
            for moment in self.timeline.moments.iter().filter(|moment| moment.kind == kind) {
                let corner =
                    [(MARGIN + along(moment.tick.seconds()) - mark[0] / 2.0).round(), top + 14.0 - mark[1]];
                self.paint.fill(corner, mark, colour_of(kind));
            }
        }
        self.paint.fill([MARGIN + along(self.viewer.player.time) - 2.0, top + 9.0], [4.0, 16.0], WHITE);

        let row = top + 30.0;
        self.paint.write([MARGIN, row], TEXT, WHITE, &format!("{} of {}", clock(self.time), clock(duration)));
        let mut camera = format!("{} camera", self.viewer.camera.name(&self.viewer.run.scenario));
        if let Some(rate) = self.viewer.video_rate.filter(|rate| *rate != 1.0) {
            self.paint.write([MARGIN + 150.0, row], TEXT, WHITE, &format!("played at {rate}×"));
        }
        if self.viewer.shows.controls {
            let colour = if self.viewer.player.is_live() { GREEN } else { WHITE };
            self.paint.write([MARGIN + 150.0, row], TEXT, colour, &state(self.viewer, self.timeline));
            camera += "     H shows the keys";
        }
        self.paint.write_up_to([size.x - MARGIN, row], TEXT, FAINT, &camera);
    }

    fn banner(&mut self, warning: &str) {
        let lines: Vec<&str> = warning.split_inclusive(": ").collect();
        let (size, height) = (self.paint.size, 2.0 * PADDING + lines.len() as f32 * ROW);
        let top = size.y - BAR_HEIGHT - height;
        self.paint.panel([0.0, top], [size.x, height]);
        for (row, line) in lines.into_iter().enumerate() {
            self.paint.write([MARGIN, top + PADDING + row as f32 * ROW], TEXT, AMBER, line);
        }
    }

    fn keys(&mut self) {
        let size = Vector2::new(520.0, 4.0 * PADDING + KEYS.len() as f32 * (ROW + 2.0));
        let corner = (self.paint.size - size) / 2.0;
        self.paint.panel(corner.into(), size.into());
        for (row, (keys, meaning)) in KEYS.into_iter().enumerate() {
            let top = corner.y + 2.0 * PADDING + row as f32 * (ROW + 2.0);
            self.paint.write([corner.x + 2.0 * PADDING, top], TEXT, WHITE, keys);
            self.paint.write([corner.x + 180.0, top], TEXT, FAINT, meaning);
        }
    }
}

fn colour_of(kind: HistoryItemKind) -> Colour {
    match kind {
        HistoryItemKind::Incident => RED,
        HistoryItemKind::Operator | HistoryItemKind::StackWarning => AMBER,
        HistoryItemKind::Event => [130, 190, 255, 255],
        HistoryItemKind::Phase | HistoryItemKind::End => WHITE,
        HistoryItemKind::Message => FAINT,
    }
}

const KEYS: [(&str, &str); 13] = [
    ("Space", "pause, or go on"),
    ("Left, Right", "5 s back or on; or drag the time bar"),
    ("Home, End", "the start; the end, or the live run"),
    ("Up, Down", "faster, slower"),
    ("N, P", "the next incident, the one before"),
    ("Page Down, Page Up", "the same for phases and events"),
    ("1 to 5", "chase, orbit, overhead, on-board, site"),
    ("Drag, scroll", "turn the camera, zoom"),
    ("Tab", "follow the next vehicle"),
    ("W, A, S, D; Q, E", "drive it, in a live run; down, up"),
    ("R", "give the wheel back"),
    ("L, T, M", "hide LiDAR, plans and tracks, metrics"),
    ("Escape", "close"),
];
