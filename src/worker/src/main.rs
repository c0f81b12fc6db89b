fn main() {
    vaultwright_worker::serve();
}
