//! A retry schedule as a field holds it: seconds, set apart by commas.

use crate::domain::error::{Error, Result};

/// Stands for an empty list of delays, since an empty field states nothing.
const NO_RETRIES: &str = "none";

pub fn write(delays: &[u32]) -> String {
    match delays {
        [] => NO_RETRIES.to_owned(),
        _ => delays.iter().map(u32::to_string).collect::<Vec<_>>().join(", "),
    }
}

pub fn read(text: &str) -> Result<Vec<u32>> {
    if text.eq_ignore_ascii_case(NO_RETRIES) {
        return Ok(Vec::new());
    }
    let delays = text.split([',', ' ']).filter(|delay| !delay.is_empty()).map(str::parse).collect::<Result<_, _>>();
    delays.map_err(|_| Error::invalid("retryDelaysSeconds", "must be whole seconds set apart by commas: 60, 600."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_can_be_none() {
        assert_eq!((read("None"), read("5,10 , 20")), (Ok(vec![]), Ok(vec![5, 10, 20])));
        assert_eq!(read(&write(&[])), Ok(vec![]));
        assert!(read("5 min").is_err());
    }
}
