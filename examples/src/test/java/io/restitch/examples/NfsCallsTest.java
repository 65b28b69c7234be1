package io.restitch.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class NfsCallsTest {
  @Test
  void listsEveryCallAndReply() throws IOException {
    var lines = new ArrayList<String>();
    NfsCalls.run(Samples.recorded("nfs3"), lines::add);
    assertThat(lines)
        .hasSize(209)
        .contains("192.0.2.1 call xid=0x914ae811 NFSv3 WRITE 20116 bytes");
    assertThat(lines.getLast()).startsWith("calls=104 replies=104 errors=0 incomplete=0");
  }
}
