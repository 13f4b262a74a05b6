//! Lets plain cargo link the module on macOS, where Python's symbols are only found at import.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
