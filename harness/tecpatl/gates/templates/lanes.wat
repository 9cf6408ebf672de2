;; Steps an and-inverter graph in 128 lanes at once. formal/lanes.py lays out the memory.
;; A variable takes 32 bytes: its value in every lane, and then the inverse. So a literal is an
;; address, and every gate is the same instruction.
(module
  (import "graph" "memory" (memory 1))

  ;; Runs the cycles from $cycle up to $stop. Returns $stop, or the first cycle in which a watched
  ;; literal is 1 in a lane that counts. That cycle's gates are then evaluated, but not clocked in.
  (func (export "run")
    (param $layout i32) (param $cycle i32) (param $stop i32) (param $period i32) (param $end i32)
    (result i32)
    (local $stimulus i32) (local $input_bytes i32) (local $first_latch i32) (local $next_values i32)
    (local $gates i32) (local $latches i32) (local $watched i32)
    (local $legal i32) (local $live i32) (local $counting i32) (local $legal_log i32)
    (local $done i32) (local $transactions i32)
    (local $row i32) (local $at i32) (local $from i32) (local $to i32)
    (local $value v128) (local $taken v128)

    ;; The tables of gates, latches and watched literals follow each other, up to $end.
    (local.set $stimulus (i32.load offset=0 (local.get $layout)))
    (local.set $input_bytes (i32.load offset=4 (local.get $layout)))
    (local.set $first_latch (i32.load offset=8 (local.get $layout)))
    (local.set $next_values (i32.load offset=12 (local.get $layout)))
    (local.set $gates (i32.load offset=16 (local.get $layout)))
    (local.set $latches (i32.load offset=20 (local.get $layout)))
    (local.set $watched (i32.load offset=24 (local.get $layout)))
    (local.set $legal (i32.load offset=28 (local.get $layout)))
    (local.set $live (i32.load offset=32 (local.get $layout)))
    (local.set $counting (i32.load offset=36 (local.get $layout)))
    (local.set $legal_log (i32.load offset=40 (local.get $layout)))
    (local.set $done (i32.load offset=44 (local.get $layout)))
    (local.set $transactions (i32.load offset=48 (local.get $layout)))

    (loop $cycles
      (if (i32.ge_u (local.get $cycle) (local.get $stop)) (then (return (local.get $stop))))

      ;; The inputs come first among the variables. The stimulus repeats.
      (local.set $row (i32.rem_u (local.get $cycle) (local.get $period)))
      (local.set $from
        (i32.add (local.get $stimulus) (i32.mul (local.get $row) (local.get $input_bytes))))
      (local.set $at (i32.const 0))
      (loop $each (if (i32.lt_u (local.get $at) (local.get $input_bytes)) (then
        (local.set $value (v128.load (i32.add (local.get $from) (local.get $at))))
        (local.set $to (i32.shl (local.get $at) (i32.const 1)))
        (v128.store offset=32 (local.get $to) (local.get $value))
        (v128.store offset=48 (local.get $to) (v128.not (local.get $value)))
        (local.set $at (i32.add (local.get $at) (i32.const 16)))
        (br $each))))

      ;; A gate is three addresses: its operands, and its own.
      (local.set $at (local.get $gates))
      (loop $each (if (i32.lt_u (local.get $at) (local.get $latches)) (then
        (local.set $value (v128.and
          (v128.load (i32.load (local.get $at)))
          (v128.load (i32.load offset=4 (local.get $at)))))
        (local.set $to (i32.load offset=8 (local.get $at)))
        (v128.store (local.get $to) (local.get $value))
        (v128.store offset=16 (local.get $to) (v128.not (local.get $value)))
        (local.set $at (i32.add (local.get $at) (i32.const 12)))
        (br $each))))

      (local.set $taken (v128.load (local.get $legal)))
      (v128.store
        (i32.add (local.get $legal_log) (i32.shl (local.get $row) (i32.const 4))) (local.get $taken))

      (local.set $value (v128.const i64x2 0 0))
      (local.set $at (local.get $watched))
      (loop $each (if (i32.lt_u (local.get $at) (local.get $end)) (then
        (local.set $value (v128.or (local.get $value) (v128.load (i32.load (local.get $at)))))
        (local.set $at (i32.add (local.get $at) (i32.const 4)))
        (br $each))))
      (if (v128.any_true (v128.and (local.get $value)
            (v128.and (v128.load (local.get $live)) (v128.load (local.get $counting)))))
        (then (return (local.get $cycle))))

      (local.set $value (v128.and (v128.load (local.get $done)) (v128.load (local.get $counting))))
      (i64.store (local.get $transactions) (i64.add (i64.load (local.get $transactions)) (i64.add
        (i64.popcnt (i64x2.extract_lane 0 (local.get $value)))
        (i64.popcnt (i64x2.extract_lane 1 (local.get $value))))))

      ;; One latch may feed another, so every next value is read before any is written.
      (local.set $at (local.get $latches))
      (local.set $to (local.get $next_values))
      (loop $each (if (i32.lt_u (local.get $at) (local.get $watched)) (then
        (v128.store (local.get $to) (v128.load (i32.load (local.get $at))))
        (local.set $to (i32.add (local.get $to) (i32.const 16)))
        (local.set $at (i32.add (local.get $at) (i32.const 4)))
        (br $each))))

      ;; A lane whose inputs break an assumption keeps its state, as if the cycle had not been.
      (local.set $from (local.get $next_values))
      (local.set $at (local.get $first_latch))
      (loop $each (if (i32.lt_u (local.get $from) (local.get $to)) (then
        (local.set $value (v128.bitselect
          (v128.load (local.get $from)) (v128.load (local.get $at)) (local.get $taken)))
        (v128.store (local.get $at) (local.get $value))
        (v128.store offset=16 (local.get $at) (v128.not (local.get $value)))
        (local.set $from (i32.add (local.get $from) (i32.const 16)))
        (local.set $at (i32.add (local.get $at) (i32.const 32)))
        (br $each))))

      (local.set $cycle (i32.add (local.get $cycle) (i32.const 1)))
      (br $cycles))
    (unreachable)))
