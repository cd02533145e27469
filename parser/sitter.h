#include <stdint.h>

// A named node of tree-sitter's tree. Nodes are listed in preorder, and next is
// the index of the first node that is not below this one.
typedef struct {
  int32_t first, last; // the bytes at its two ends
  int32_t next;
  uint16_t symbol;
} flat_node;

enum { FLAT_OK, FLAT_SYNTAX, FLAT_FULL };

typedef struct {
  int status;
  uint32_t offset; // FLAT_SYNTAX: where the parser was stuck
} flat_result;

void flat_init(void);
uint32_t flat_symbol_count(void);
const char *flat_symbol_name(uint16_t symbol);

// flat_parse parses text, which is one statement, and lists its tree in nodes.
flat_result flat_parse(const char *text, uint32_t length, flat_node *nodes, uint32_t capacity);
