//! The profile form's rows of body signatures.

use crate::{
    console::form::Form,
    domain::{
        error::Result,
        input::Object,
        profile::{self, MAX_NAMES},
        signature::{BodySignature, HmacAlgorithm, SignatureEncoding},
    },
};

/// The names of one row's fields.
pub struct SignatureRow {
    pub header: String,
    pub algorithm: String,
    pub encoding: String,
    pub prefix: String,
}

fn row(index: usize) -> SignatureRow {
    let [header, algorithm, encoding, prefix] =
        ["header", "algorithm", "encoding", "prefix"].map(|part| format!("bodySignatures[{index}].{part}"));
    SignatureRow { header, algorithm, encoding, prefix }
}

/// Those that the form was filled with.
pub fn rows(form: &Form) -> Vec<SignatureRow> {
    (0..MAX_NAMES).map(row).take_while(|names| form.uses(&[&names.algorithm])).collect()
}

/// With a row to spare, and two to begin with, which is what GitHub's form takes.
pub fn fill(form: &mut Form, signatures: &[BodySignature]) {
    for index in 0..MAX_NAMES.min(signatures.len().max(1) + 1) {
        let (names, signature) = (row(index), signatures.get(index));
        form.set_all(&names.header, signature.map(|it| &it.header));
        form.set_all(&names.prefix, signature.and_then(|it| it.prefix.as_ref()));
        form.set(&names.algorithm, signature.map_or(HmacAlgorithm::Sha256, |it| it.algorithm));
        form.set(&names.encoding, signature.map_or(SignatureEncoding::Hex, |it| it.encoding));
    }
}

/// Each is checked here, where a fault can still be laid at its own row.
pub fn read(form: &Form) -> Result<Vec<Object<BodySignature>>> {
    let mut signatures = Vec::new();
    for (index, names) in (0..MAX_NAMES).map(row).enumerate() {
        let Some(header) = form.text(&names.header) else { continue };
        let signature = BodySignature {
            header,
            algorithm: form.choice(&names.algorithm)?.unwrap_or(HmacAlgorithm::Sha256),
            encoding: form.choice(&names.encoding)?.unwrap_or(SignatureEncoding::Hex),
            prefix: Some(form.value(&names.prefix).to_owned()),
        };
        signatures.push(Object(profile::body_signature(index, &signature)?));
    }
    Ok(signatures)
}
