//! A run that the console has started, with a socket for its standard input.

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::os::fd::AsFd;

use record::RunFolder;
use runtime::{InvalidRun, OperatorConnection, OperatorDisplay, OperatorSettings};
use sim_node::Simulation;

use super::update_writer::RunUpdateWriter;

/// The console as the operator of the run in this process.
pub fn operator(folder: &RunFolder, stanag: Option<SocketAddr>) -> io::Result<OperatorConnection> {
    let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok(OperatorConnection::new(io::stdin(), RunUpdateWriter::new(socket, folder.path().into(), stanag)))
}

impl OperatorDisplay for RunUpdateWriter<File> {
    fn show(&mut self, simulation: &Simulation, outlook: OperatorSettings) -> Result<(), InvalidRun> {
        let OperatorSettings { is_paused, rate, looks_from } = outlook;
        Ok(self
            .report(simulation, is_paused, rate.finite(), looks_from)
            .map_err(|_| "the console has gone")?)
    }
}
