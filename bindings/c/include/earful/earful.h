// earful for C99, and for any language that calls C. Link earful::c.
//
// Each call is the C++ one of the same name, whose header gives its units, ranges and thread. What is new here:
//
// - No exception leaves. A set-up call that fails returns a status, and earful_last_error says why. A per-frame call
//   does the same with earful_last_refusal, and still never allocates, frees, locks or waits.
// - A struct that starts with `size` may gain fields in a later release. Pass one in after its `_init` function, which
//   gives it the defaults; a null pointer is all defaults. Before one is filled for you, set its `size` to its sizeof.
// - An optional value is a pointer, null for none. Whatever a pointer leads to is copied, unless its comment says not.
// - Text is UTF-8. Callbacks must not throw or longjmp.
#ifndef EARFUL_EARFUL_H
#define EARFUL_EARFUL_H

#include "earful/c/banks.h"
#include "earful/c/base.h"
#include "earful/c/control.h"
#include "earful/c/effects.h"
#include "earful/c/engine.h"
#include "earful/c/files.h"
#include "earful/c/frame.h"
#include "earful/c/graph.h"
#include "earful/c/headphones.h"
#include "earful/c/hearing.h"
#include "earful/c/questions.h"
#include "earful/c/rooms.h"
#include "earful/c/setup.h"
#include "earful/c/speakers.h"

#endif
