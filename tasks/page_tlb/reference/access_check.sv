// Whether an entry's rights allow an access.
module access_check
  import mmu_pkg::*;
(
    input  rights_t rights,
    input  access_e access,
    input  logic    user,
    output logic    allowed
);
  wire may_touch = rights.user || !user;
  wire may_read = rights.read && may_touch;
  wire may_write = rights.write && may_touch;
  wire may_execute = rights.execute && rights.user == user;

  always_comb
    case (access)
      READ: allowed = may_read;
      WRITE: allowed = may_write;
      EXECUTE: allowed = may_execute;
      default: allowed = 1'b1;
    endcase
endmodule
