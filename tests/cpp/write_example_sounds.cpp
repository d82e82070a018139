// Writes the files that the manual's examples load.
#include "earful/files.hpp"
#include "support.hpp"

int main() {
    earful::save("torch.ogg", earful::test::noise(24'000), {.channels = 1});
    earful::save("door.wav", earful::test::noise(12'000), {.channels = 1});
    earful::save("theme.ogg", earful::test::sine(48'000, 200), {.channels = 1});
}
