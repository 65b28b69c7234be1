package io.restitch.reassembly;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ReassemblyTableModelTest {
  @Property(seed = "1", tries = 2000)
  void everyNumberIsDeliveredOrReportedExactlyOnce(
      @ForAll long seed, @ForAll @IntRange(max = 1500) int length) {
    ReassemblyTableFuzz.fuzzerTestOneInput(ReassemblyTableFuzz.random(seed, length));
  }
}
