mod frames;
mod orders;
