package io.restitch.rdma.mad;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads any bytes through every MAD view. The buffer ends with the input, so overreads throw. */
public final class MadFuzz {
  private MadFuzz() {}

  /** Runs one input. */
  public static void fuzzerTestOneInput(byte[] input) {
    var buffer = Mads.of(input);
    var text = new MadPrinter().appendTo(new StringBuilder(), buffer, 0, input.length);
    var sa = new SaHeader();
    var path = new PathRecord();
    var node = new NodeRecord();
    for (int i = 0, count = sa.wrap(buffer, 0, input.length) ? sa.recordCount() : 0;
        i < count;
        i++) {
      assertThat(sa.recordOffset(i) + sa.recordLength()).isLessThanOrEqualTo(input.length);
      if (path.wrap(buffer, sa.recordOffset(i), sa.recordLength())) {
        path.appendTo(text);
      }
      if (node.wrap(buffer, sa.recordOffset(i), sa.recordLength())) {
        node.appendTo(text);
        assertThat(node.description()).hasSizeLessThanOrEqualTo(64);
      }
    }
    assertThat(text).matches("[ -~]+");
  }

  /** Returns a segment and an ACK of the kernel's, both SMP forms, and SA messages. */
  public static List<byte[]> seeds() throws IOException {
    var seeds = new ArrayList<>(Tap.madsOf(Samples.recorded("rmpp")).subList(0, 2));
    seeds.add(Mads.single(MgmtClass.SMP_LID_ROUTED, 1, 1));
    seeds.add(Mads.single(MgmtClass.SMP_DIRECTED, 1, 1));
    byte[] table = Mads.transfer(MgmtClass.SA, MadMethod.GET_TABLE_RESP, 1, 224);
    table[17] = NodeRecord.ATTRIBUTE_ID;
    seeds.add(Mads.rmpp(Arrays.copyOf(table, 256), 0, 0, 0, 0, 0));
    new SaHeaderWriter().wrap(Mads.of(table), 0).table(NodeRecord.LENGTH);
    seeds.add(table);
    return seeds;
  }
}
