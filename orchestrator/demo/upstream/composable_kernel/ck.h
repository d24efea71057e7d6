#pragma once
#define CK_TILE_SIZE 64
