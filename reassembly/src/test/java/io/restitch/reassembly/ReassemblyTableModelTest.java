package io.restitch.reassembly;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ReassemblyTableModelTest {
  @Property(seed = "1")
  void everyNumberIsDeliveredOrReportedExactlyOnce(
      @ForAll long seed, @ForAll @IntRange(min = 300, max = 1500) int length) {
    ReassemblyTableFuzz.fuzzerTestOneInput(ReassemblyTableFuzz.random(seed, length));
  }

  @Property(seed = "1")
  void everyFragmentComesOutOnceThroughRestartsAndEvictions(@ForAll long seed) {
    ReassemblyChurnFuzz.fuzzerTestOneInput(ReassemblyTableFuzz.random(seed, 900));
  }
}
