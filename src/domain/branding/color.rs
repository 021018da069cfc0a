//! A brand's colour, and shades of it that can be read. Contrast is as WCAG 2 defines it.

use std::{fmt, str::FromStr};

use crate::domain::input::as_text;

/// WCAG's level AA, for text of ordinary size.
const READABLE: f64 = 4.5;

const BLACK: Color = Color([0; 3]);
const WHITE: Color = Color([255; 3]);

/// Of the backgrounds in console.css, those that leave text the least contrast.
const DARKEST_LIGHT_SURFACE: Color = Color([0xeb, 0xeb, 0xe6]);
const LIGHTEST_DARK_SURFACE: Color = Color([0x2a, 0x2c, 0x2c]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color([u8; 3]);

impl Color {
    /// Goes with any brand.
    pub const SLATE: Self = Self([0x41, 0x4b, 0x4c]);

    /// For text and marks on a light page.
    pub fn on_light(self) -> Self {
        self.moved_until_readable(BLACK, DARKEST_LIGHT_SURFACE)
    }

    pub fn on_dark(self) -> Self {
        self.moved_until_readable(WHITE, LIGHTEST_DARK_SURFACE)
    }

    /// For text on this colour. One of black and white is readable on any.
    pub fn ink(self) -> Self {
        if self.contrast(WHITE) >= READABLE { WHITE } else { BLACK }
    }

    /// For a button under the pointer. It moves away from its text, and so stays readable.
    pub fn hovered(self) -> Self {
        self.mixed(if self.ink() == WHITE { BLACK } else { WHITE }, 15)
    }

    fn moved_until_readable(self, towards: Self, background: Self) -> Self {
        let mut shades = (0..100).map(|percent| self.mixed(towards, percent));
        shades.find(|shade| shade.contrast(background) >= READABLE).unwrap_or(towards)
    }

    fn mixed(self, other: Self, percent: u32) -> Self {
        let mix = |at: usize| (u32::from(self.0[at]) * (100 - percent) + u32::from(other.0[at]) * percent) / 100;
        Self([0, 1, 2].map(|at| mix(at) as u8))
    }

    fn contrast(self, other: Self) -> f64 {
        let (one, other) = (self.luminance() + 0.05, other.luminance() + 0.05);
        one.max(other) / one.min(other)
    }

    fn luminance(self) -> f64 {
        let [red, green, blue] = self.0.map(|channel| match f64::from(channel) / 255.0 {
            low if low <= 0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    /// Without the `#`.
    pub fn digits(self) -> String {
        hex::encode(self.0)
    }
}

impl FromStr for Color {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        let repeats = if digits.len() == 3 { 2 } else { 1 };
        let digits: Vec<_> = digits.bytes().take(7).flat_map(|digit| std::iter::repeat_n(digit, repeats)).collect();
        hex::FromHex::from_hex(digits).map(Self).map_err(|_| "must be a colour in hexadecimal, such as #5b3df5")
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.digits())
    }
}

as_text!(Color, None, "#5b3df5");

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    #[test]
    fn contrast_is_as_wcag_has_it() {
        let on_white = |text: &str| format!("{:.2}", text.parse::<Color>().unwrap().contrast(WHITE));
        assert_eq!(["#000", "767676", "#FF0000"].map(on_white), ["21.00", "4.54", "4.00"]);
    }

    #[test]
    fn only_three_or_six_digits_are_a_colour() {
        for text in ["", "red", "#12345", "#1234567", "#12345g", "#é1", "#fff;}"] {
            assert!(text.parse::<Color>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn text_is_readable_on_any_accent_and_in_it(accent in any::<[u8; 3]>().prop_map(Color)) {
            for (text, background) in [
                (accent.ink(), accent),
                (accent.ink(), accent.hovered()),
                (accent.on_light(), DARKEST_LIGHT_SURFACE),
                (accent.on_dark(), LIGHTEST_DARK_SURFACE),
            ] {
                prop_assert!(text.contrast(background) >= READABLE, "{} on {}", text, background);
            }
        }
    }
}
