#pragma once

#include "earful/hrtf.hpp"

struct earful_hrtf {
    earful::Hrtf hrtf;
};
