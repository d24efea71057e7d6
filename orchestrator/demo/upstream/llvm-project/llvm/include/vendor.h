/* Every library carries this text, so its bytes tell which compiler made it. */
#define COMPILER_VENDOR "miniature compiler"
