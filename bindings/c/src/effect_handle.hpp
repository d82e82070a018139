#pragma once

#include <memory>

#include "earful/effect.hpp"

struct earful_effect {
    std::shared_ptr<earful::Effect> effect;
};
