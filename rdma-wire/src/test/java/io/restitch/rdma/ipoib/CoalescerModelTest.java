package io.restitch.rdma.ipoib;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Three interleaved connections, starting just short of the wraps, against a slow model. */
class CoalescerModelTest {
  private static final int FLOWS = 3;

  @Property(seed = "3", tries = 300)
  void unitsAreTheModelsAndCanBeCutAgain(
      @ForAll @Size(max = 80) List<@IntRange(max = 3 * 24 - 1) Integer> steps) {
    Map<Integer, List<String>> actual = new HashMap<>();
    var coalescer =
        Coalescer.create(
            Framing.ETHERNET,
            unit -> {
              byte[] frame = Tcp.bytes(unit.buffer(), unit.offset(), unit.length());
              int flow = frame[(int) (unit.payloadOffset() - unit.offset()) - 19];
              actual
                  .computeIfAbsent(flow, _ -> new ArrayList<>())
                  .add(HexFormat.of().formatHex(frame));
            });
    var models = new ArrayList<Model>();
    for (int flow = 0; flow < FLOWS; flow++) {
      models.add(new Model(flow));
    }
    var offered = new ArrayList<byte[]>();
    for (int step : steps) {
      byte[] segment = models.get(step % FLOWS).send(step / FLOWS);
      offered.add(segment);
      coalescer.offer(MemorySegment.ofArray(segment), 0, segment.length, 0);
    }
    coalescer.flush();
    for (int flow = 0; flow < FLOWS; flow++) {
      models.get(flow).deliver();
      assertThat(actual.getOrDefault(flow, List.of())).isEqualTo(models.get(flow).units);
    }
    CoalescerFuzz.check(offered);
  }

  private static final class Model {
    final List<String> units = new ArrayList<>();
    private final Tcp sender = new Tcp();
    private final Tcp first = new Tcp();
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private int mss;

    Model(int flow) {
      sender.port = first.port = flow;
      sender.ipv6 = first.ipv6 = flow == 0;
      sender.sequence = -50;
      sender.id = 0xFFFD;
    }

    byte[] send(int event) {
      int length = event == 19 ? 0 : event == 20 ? 4 : event == 21 ? 12 : 11;
      sender.flags = Tcp.ACK | (event == 22 ? TcpHeaders.PSH : event == 23 ? TcpHeaders.CWR : 0);
      sender.ack += event == 17 ? 1 : 0;
      sender.sequence += event == 18 ? 1 : 0;
      if (event == 17 || event == 18 || event == 23 || length == 0 || length > mss) {
        deliver();
      }
      if (length == 0) {
        units.add(HexFormat.of().formatHex(sender.frame(0)));
        return sender.next(0);
      }
      if (held.size() == 0) {
        first.sequence = sender.sequence;
        first.ack = sender.ack;
        first.id = sender.id;
        first.flags = 0;
        mss = length;
      }
      held.writeBytes(Tcp.data(length));
      first.flags |= sender.flags;
      if (length < mss || event == 22) {
        deliver();
      }
      return sender.next(length);
    }

    void deliver() {
      if (held.size() > 0) {
        units.add(HexFormat.of().formatHex(first.frame(held.toByteArray())));
        held.reset();
      }
    }
  }
}
