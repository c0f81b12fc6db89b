//! A condition compares text, so `equals: True` or `equals: +1` must keep the spelling that YAML
//! drops when it reads a boolean or a number.

use std::sync::{Arc, LazyLock};

use super::Outline;
use crate::{Model, Name, path};

pub fn restore(model: &mut Model, text: &str) {
    let outline = LazyLock::new(|| Outline::of(text));
    let is_respelled =
        |value: &Name| value.parse::<i128>().is_ok() || value.parse::<bool>().is_ok();
    for (s, source) in model.sources.iter_mut().enumerate() {
        for (t, table) in Arc::make_mut(source).tables.iter_mut().map(Arc::make_mut).enumerate() {
            let filter =
                table.filter.iter_mut().enumerate().map(|(at, it)| (path!["filter", at], it));
            for (at, test) in
                filter.chain(table.deleted_when.iter_mut().map(|it| (path!["deleted_when"], it)))
            {
                for (field, values) in
                    [("equals", &mut test.equals), ("not_equals", &mut test.not_equals)]
                {
                    for (index, value) in
                        values.iter_mut().enumerate().filter(|(_, it)| is_respelled(it))
                    {
                        let place =
                            [path!["sources", s, "tables", t], at.clone(), path![field, index]]
                                .concat();
                        if let Some(written) = &outline.locate(&place).scalar {
                            value.clone_from(written);
                        }
                    }
                }
            }
        }
    }
}
