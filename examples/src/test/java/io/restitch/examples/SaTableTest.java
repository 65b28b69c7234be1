package io.restitch.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class SaTableTest {
  @Test
  void aRequesterThatKeepsRetryingGetsOneSessionAndOneDelivery() {
    for (long seed = 1; seed <= 3; seed++) {
      var lines = new ArrayList<String>();
      SaTable.run(seed, lines::add);
      assertThat(lines)
          .hasSize(4)
          .startsWith(
              "10000 intact records: SA GetTableResp NodeRecord tid=0x2a segments=5600 bytes=1120000",
              "sessions: 1, deliveries: 1");
      assertThat(lines.get(2)).matches("requests: \\d+, refused as duplicates: \\d{3,}");
    }
  }
}
