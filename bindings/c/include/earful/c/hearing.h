// Sound that goes round walls in a 2D level. See earful/hearing.hpp.
//
// A call that gives a list fills as much of it as `capacity` allows, and sets `count` to its whole length.
#ifndef EARFUL_C_HEARING_H
#define EARFUL_C_HEARING_H

#include "earful/c/setup.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_level earful_level;
typedef struct earful_ripple earful_ripple;
typedef struct earful_level_provider earful_level_provider;

typedef struct earful_point {
    double x, y;
} earful_point;
typedef struct earful_wall {
    uint64_t id;
} earful_wall;
typedef struct earful_door {
    uint64_t id;
} earful_door;

typedef struct earful_door_def {
    size_t size;
    earful_point start, end;
    double loss;
    bool open;
} earful_door_def;
void earful_door_def_init(earful_door_def* def, size_t size);

earful_status earful_level_create(earful_level** level);
/// Its ripples, and the scenes that it is attached to, keep what they need of it.
void earful_level_destroy(earful_level* level);

earful_status earful_level_add_wall(earful_level* level, const earful_point* polygon, size_t count, earful_wall* wall);
earful_status earful_level_add_rectangle(earful_level* level, earful_point corner, earful_point opposite,
                                         earful_wall* wall);
earful_status earful_level_add_door(earful_level* level, const earful_door_def* def, earful_door* door);
earful_status earful_level_remove_wall(earful_level* level, earful_wall wall);
earful_status earful_level_remove_door(earful_level* level, earful_door door);
/// Per-frame.
earful_status earful_level_set_open(earful_level* level, earful_door door, bool open);

earful_status earful_level_walls(const earful_level* level, earful_wall* walls, size_t capacity, size_t* count);
earful_status earful_level_doors(const earful_level* level, earful_door* doors, size_t capacity, size_t* count);
earful_status earful_level_polygon(const earful_level* level, earful_wall wall, earful_point* points, size_t capacity,
                                   size_t* count);
earful_status earful_level_door(const earful_level* level, earful_door door, earful_door_def* def);

enum { EARFUL_RIPPLE_PATH, EARFUL_RIPPLE_CONNECTED };

typedef struct earful_ripple_arrival {
    size_t size;
    bool heard;
    double path_length;
    double loudness;
    earful_point apparent_position;
} earful_ripple_arrival;

earful_status earful_ripple_create(const earful_level* level, earful_point origin, double radius, int32_t mode,
                                   earful_ripple** ripple);
void earful_ripple_destroy(earful_ripple* ripple);
// Per-frame, from any thread.
bool earful_ripple_hears(const earful_ripple* ripple, earful_point point);
earful_status earful_ripple_ask(const earful_ripple* ripple, earful_point point, earful_ripple_arrival* arrival);

earful_status earful_ripple_route(const earful_ripple* ripple, earful_point point, earful_point* points,
                                  size_t capacity, size_t* count);

/// The points are valid during the call.
typedef void (*earful_points_fn)(void* user, const earful_point* points, size_t count);
/// Calls back for the boundary, and then for each hole.
earful_status earful_ripple_outlines(const earful_ripple* ripple, earful_points_fn on_ring, void* user);
/// Calls back once, with three points for each triangle.
earful_status earful_ripple_triangles(const earful_ripple* ripple, earful_points_fn on_corners, void* user);

typedef struct earful_level_attach_def {
    size_t size;
    double radius;  ///< Must be set.
    double bend_loss;
    bool through_walls;
} earful_level_attach_def;
void earful_level_attach_def_init(earful_level_attach_def* def, size_t size);

typedef struct earful_level_stats {
    size_t size;
    uint64_t deferred;
    uint64_t over_limit;
} earful_level_stats;

earful_status earful_level_attach(const earful_level* level, earful_engine* engine, const earful_level_attach_def* def);
earful_status earful_level_attach_stats(const earful_level* level, earful_level_stats* stats);

/// For a game whose own batch provider passes on some of the queries. Do not use it after the engine is destroyed.
earful_status earful_level_provider_create(const earful_level* level, earful_engine* engine,
                                           const earful_level_attach_def* def, earful_level_provider** provider);
void earful_level_provider_destroy(earful_level_provider* provider);
void earful_level_provider_answer(earful_level_provider* provider, const earful_occlusion_query* queries, size_t count);

#ifdef __cplusplus
}
#endif
#endif
