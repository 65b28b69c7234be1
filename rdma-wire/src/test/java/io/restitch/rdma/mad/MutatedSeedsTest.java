package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.ACTIVE;
import static io.restitch.rdma.mad.Mads.FIRST;
import static io.restitch.rdma.mad.Mads.LAST;
import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.ack;
import static io.restitch.rdma.mad.Mads.reply;
import static io.restitch.rdma.mad.Mads.rmpp;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.single;
import static io.restitch.rdma.mad.Mads.transfer;
import static io.restitch.rdma.mad.Rig.PEER;
import static io.restitch.rdma.mad.SendResult.ACCEPTED;
import static io.restitch.rdma.mad.SendResult.BACK_PRESSURED;
import static io.restitch.rdma.mad.SendResult.DUPLICATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.link.Address;
import io.restitch.rdma.link.Link;
import io.restitch.rdma.link.MemoryNetwork;
import io.restitch.rdma.value.Gid;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.testing.Allocation;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import java.util.function.Consumer;

class MutatedSeedsTest {
  private static void mutate(List<byte[]> seeds, int rounds, Consumer<byte[]> target) {
    var random = new Random(1);
    for (int round = 0; round < rounds; round++) {
      byte[] input = seeds.get(round % seeds.size()).clone();
      for (int changes = random.nextInt(input.length / 16); changes > 0; changes--) {
        input[random.nextInt(input.length)] ^= (byte) (1 << random.nextInt(8));
      }
      target.accept(random.nextBoolean() ? input : Arrays.copyOf(input, random.nextInt(input.length)));
    }
  }

  @Test
  void viewsKeepTheirInvariants() throws IOException {
    mutate(MadFuzz.seeds(), 2000, MadFuzz::fuzzerTestOneInput);
  }

  @Test
  void theAgentAndTheTrackerKeepTheirInvariants() throws IOException {
    mutate(RmppFuzz.seeds(), 300, RmppFuzz::fuzzerTestOneInput);
  }
}
