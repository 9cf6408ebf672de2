// Whether an entry covers a page. Include it in a module that imports mmu_pkg.
function automatic logic covers(entry_t held, logic [7:0] page);
  return held.page[7:4] == page[7:4] && (held.wide || held.page[3:0] == page[3:0]);
endfunction
