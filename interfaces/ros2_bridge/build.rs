//! Services are compiled in, so this finds which of their optional packages the sourced ROS 2 has.

fn main() {
    r2r_common::print_cargo_watches();
    let found = r2r_common::get_wanted_messages();
    for package in ["std_srvs", "simulation_interfaces"] {
        println!("cargo::rustc-check-cfg=cfg(has_{package})");
        if found.iter().any(|interface| interface.module == package) {
            println!("cargo::rustc-cfg=has_{package}");
        }
    }
}
