// The failure is an exception inside the library, so this also shows that the C++ runtime was linked.
#include <earful/earful.h>
#include <string.h>

int main(void) {
    earful_engine* engine;
    earful_clip* clip;
    if (earful_engine_create(NULL, &engine) != EARFUL_OK || earful_engine_channels(engine) != 2) return 1;
    earful_engine_destroy(engine);
    return earful_load("absent.wav", NULL, &clip) == EARFUL_FILE_ERROR && strstr(earful_last_error(), "absent.wav") ? 0
                                                                                                                    : 1;
}
