// Rooms and doors in 3D. See earful/rooms.hpp.
//
// A call that gives a list fills as much of it as `capacity` allows, and sets `count` to its whole length.
#ifndef EARFUL_C_ROOMS_H
#define EARFUL_C_ROOMS_H

#include "earful/c/setup.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_building earful_building;

typedef struct earful_room {
    uint64_t id;  ///< Zero is the outdoors.
} earful_room;
typedef struct earful_portal {
    uint64_t id;
} earful_portal;
typedef struct earful_bands {
    double low, mid, high;
} earful_bands;
typedef struct earful_floor_point {
    double x, z;
} earful_floor_point;

earful_status earful_material(const char* name, earful_bands* absorption);
/// The names live for ever.
earful_status earful_material_names(const char** names, size_t capacity, size_t* count);

typedef struct earful_room_def {
    size_t size;
    const char* name;
    /// A box between these two, if `floor` is null. Otherwise their y alone counts, as the bottom and the top.
    earful_position corner, opposite;
    const earful_floor_point* floor;
    size_t floor_count;
    earful_bands absorption;
    const earful_bands* floor_absorption;
    const earful_bands* ceiling_absorption;
    double wall_loss_db;
    const earful_bands* decay;
    const double* wet;
} earful_room_def;
void earful_room_def_init(earful_room_def* def, size_t size);

typedef struct earful_portal_def {
    size_t size;
    earful_position corner, opposite;
    double closed_loss_db;
    double openness;
    bool walkable;
} earful_portal_def;
void earful_portal_def_init(earful_portal_def* def, size_t size);

earful_status earful_building_create(earful_building** building);
/// The scenes that it is attached to keep its rooms.
void earful_building_destroy(earful_building* building);

earful_status earful_building_add_room(earful_building* building, const earful_room_def* def, earful_room* room);
earful_status earful_building_add_portal(earful_building* building, const earful_portal_def* def,
                                         earful_portal* portal);
earful_status earful_building_remove_room(earful_building* building, earful_room room);
earful_status earful_building_remove_portal(earful_building* building, earful_portal portal);
earful_status earful_building_set_decay(earful_building* building, earful_room room, const earful_bands* decay);
earful_status earful_building_set_wet(earful_building* building, earful_room room, const double* wet);

typedef struct earful_building_attach_def {
    size_t size;
    earful_bus bus;
    uint32_t reverbs;
    uint32_t ways;
} earful_building_attach_def;
void earful_building_attach_def_init(earful_building_attach_def* def, size_t size);

typedef struct earful_lease {
    earful_bus bus;
    earful_room room;
} earful_lease;

earful_status earful_building_attach(const earful_building* building, earful_engine* engine,
                                     const earful_building_attach_def* def);
// EARFUL_STALE if it is not attached to this engine.
earful_status earful_building_detach(const earful_building* building, earful_engine* engine);
earful_status earful_building_reverbs(const earful_building* building, const earful_engine* engine,
                                      earful_lease* reverbs, size_t capacity, size_t* count);
earful_status earful_building_horizon(const earful_building* building, const earful_engine* engine, double* horizon);

// ---- Each frame. These leave no text when they fail.

/// Its lists are valid until the next arrival.
typedef struct earful_arrival {
    size_t size;
    double gain;
    double transmission;
    double length;
    earful_position apparent_position;
    double cutoff_hz;
    const earful_portal* portals;
    size_t portal_count;
    const earful_position* route;
    size_t route_count;
    uint32_t walls;
    bool complete;
} earful_arrival;

earful_status earful_building_set_openness(earful_building* building, earful_portal portal, double openness);
earful_room earful_building_room_at(const earful_building* building, earful_position point);
earful_status earful_building_arrival(earful_building* building, earful_position source, earful_position listener,
                                      earful_arrival* arrival);

// ---- Questions

/// The same under a sound's own rolloff. It may allocate.
earful_status earful_building_arrival_with(earful_building* building, earful_position source, earful_position listener,
                                           const earful_rolloff* rolloff, earful_arrival* arrival);

/// Its pointers are valid until the room is removed.
typedef struct earful_room_info {
    size_t size;
    const char* name;
    const earful_floor_point* floor;
    size_t floor_count;
    double bottom, top;
    earful_bands absorption;
    double wall_loss_db;
    double volume;
    double surface;
    earful_bands decay;
    double wet;
} earful_room_info;

typedef struct earful_portal_info {
    size_t size;
    earful_position corner, opposite;
    double closed_loss_db;
    double openness;
    earful_room first, second;
    bool walkable;
} earful_portal_info;

earful_status earful_building_rooms(const earful_building* building, earful_room* rooms, size_t capacity,
                                    size_t* count);
earful_status earful_building_portals(const earful_building* building, earful_portal* portals, size_t capacity,
                                      size_t* count);
earful_status earful_building_room_info(const earful_building* building, earful_room room, earful_room_info* info);
earful_status earful_building_portal_info(const earful_building* building, earful_portal portal,
                                          earful_portal_info* info);

#ifdef __cplusplus
}
#endif
#endif
