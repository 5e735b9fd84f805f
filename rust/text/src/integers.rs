//! Lines of plain integers, which is what most large edge lists are.

use linkassess_core::Result;
use linkassess_core::runner::Runner;

const BYTES_A_PART: usize = 1 << 18;
/// Any number of so many digits fits.
const MOST_DIGITS: usize = 18;

/// The cells of some parts of `text`, row after row, if every line has `width` of them, with one
/// `separator` between two, and each is a whole number from 0 as it would be printed.
pub fn rows(
    text: &[u8],
    separator: u8,
    width: usize,
    runner: &mut Runner,
) -> Result<Option<Vec<Vec<i64>>>> {
    let text =
        &text[..text.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |at| at + 1)];
    let line_after = |at: usize| {
        let rest = text.get(at..).unwrap_or_default();
        rest.iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| at + end + 1)
    };
    let part = |number: usize| {
        let start = if number == 0 { 0 } else { line_after(number * BYTES_A_PART) };
        cells(&text[start..line_after((number + 1) * BYTES_A_PART)], separator, width)
    };
    let parts = text.len().div_ceil(BYTES_A_PART);
    let parts = runner.map(parts, text.len() as u64, |_| (), |(), number, _| Ok(part(number)))?;
    Ok(parts.into_iter().collect())
}

fn cells(mut text: &[u8], separator: u8, width: usize) -> Option<Vec<i64>> {
    let mut cells = Vec::with_capacity(text.len() / 6);
    while !text.is_empty() {
        for _ in 1..width {
            cells.push(number(&mut text)?);
            text = text.strip_prefix(&[separator])?;
        }
        cells.push(number(&mut text)?);
        text = match text {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | rest @ [] => rest,
            _ => return None,
        };
    }
    Some(cells)
}

/// Takes a number off the front. Up to seven digits are read at once, without a branch on each.
#[inline(always)]
fn number(text: &mut &[u8]) -> Option<i64> {
    const EACH: u64 = u64::MAX / 0xff;
    let word = text.first_chunk().map(|&bytes| u64::from_le_bytes(bytes) ^ (EACH * 0x30));
    let others = word.map_or(0, |word| (word.wrapping_add(EACH * 0x76) | word) & (EACH * 0x80));
    let (length, value) = match (word, others.trailing_zeros() as usize / 8) {
        (Some(word), length @ 1..8) => {
            let digits = word << (64 - 8 * length);
            let twos = (10 * digits + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
            let fours = (100 * twos + (twos >> 16)) & 0x0000_ffff_0000_ffff;
            (length, ((10_000 * (fours & 0xffff)) + (fours >> 32)) as i64)
        }
        _ => {
            let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let digits = text.get(..length).filter(|_| (1..=MOST_DIGITS).contains(&length))?;
            (length, digits.iter().fold(0, |value, digit| 10 * value + i64::from(digit - b'0')))
        }
    };
    let is_padded = (text[0] == b'0') & (length > 1);
    *text = &text[length..];
    (!is_padded).then_some(value)
}
