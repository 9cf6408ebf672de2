// The types that pass between a processor's memory management blocks.
package mmu_pkg;
  typedef enum logic [1:0] {IDLE, FILL, FLUSH_SPACE, FLUSH_PAGE} command_e;
  typedef enum logic [1:0] {READ, WRITE, EXECUTE, PROBE} access_e;
  typedef enum logic [1:0] {NONE, MISS, DENIED, GRANTED} outcome_e;

  typedef struct packed {
    logic user;
    logic read;
    logic write;
    logic execute;
  } rights_t;

  typedef struct packed {
    logic       shared;
    logic       wide;
    logic [1:0] space;
    rights_t    rights;
    logic [7:0] page;
    logic [7:0] frame;
  } entry_t;

  typedef struct packed {
    logic [1:0] space;
    logic       valid;
    logic       user;
    access_e    access;
    logic [7:0] page;
  } request_t;

  typedef struct packed {
    outcome_e   outcome;
    logic [7:0] frame;
  } response_t;
endpackage
