// Takes the plain distance between the two numbers, then decides whether to go
// directly or the other way round, across the seam between 23 and 0.
module shortest_turn (
    input  wire [4:0] here,
    input  wire [4:0] target,
    output wire [3:0] steps,
    output wire       clockwise
);
    wire       upward   = target > here;
    wire [4:0] distance = upward ? target - here : here - target;

    // A tie goes clockwise: directly if upward, and across the seam if not.
    wire       across = upward ? distance > 5'd12 : distance >= 5'd12;
    wire [4:0] length = across ? 5'd24 - distance : distance;

    assign steps     = length[3:0];
    assign clockwise = upward ^ across;
endmodule
