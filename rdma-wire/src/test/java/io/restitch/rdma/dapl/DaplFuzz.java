package io.restitch.rdma.dapl;

import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.capture.Capture;
import io.restitch.rdma.dapl.DaplResult.Ok;
import io.restitch.rdma.value.Bytes;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Drives both decoders, the negotiation and the stream reader. */
public final class DaplFuzz {
  private DaplFuzz() {}

  /** Whatever decodes must encode to the same message again, and negotiate within local limits. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    var buffer = MemorySegment.ofArray(input);
    var out = MemorySegment.ofArray(new byte[DaplMessage.MAX_LENGTH]);
    for (DaplLayout layout : DaplLayout.values()) {
      if (ScmMessage.decode(buffer, 0, input.length, layout) instanceof Ok<ScmMessage> scm) {
        assertThat(ScmMessage.decode(out, 0, scm.value().encode(out, 0))).isEqualTo(scm);
        negotiate(scm.value());
      }
    }
    if (UcmMessage.decode(buffer, 0, input.length) instanceof Ok<UcmMessage> ucm) {
      assertThat(UcmMessage.decode(out, 0, ucm.value().encode(out, 0))).isEqualTo(ucm);
      negotiate(ucm.value());
    }
    for (int version = 6; version <= 9; version++) {
      assertThat(new ScmReader(new SplitStream(input, version, 9)).reply(version))
          .isEqualTo(new ScmReader(new SplitStream(input, 0, 0)).reply(version));
    }
    var reader = new ScmReader(new SplitStream(input, input.length, 64));
    if (reader.request() instanceof Ok<ScmMessage> request) {
      assertThat(request.value().op()).isEqualTo(DaplOp.REQ);
      reader.readyToUse();
    }
  }

  /** Returns the TCP payloads of the recorded handshakes, in order. */
  public static List<byte[]> seeds() throws IOException {
    var payloads = new ArrayList<byte[]>();
    try (var capture = Capture.open(Samples.recorded("dapl-scm"))) {
      while (capture.next()) {
        MemorySegment buffer = capture.frame().buffer();
        long ip = capture.frame().networkOffset();
        long tcp = ip + 4L * (BigEndian.u8(buffer, ip) & 0xF);
        long payload = tcp + 4L * (BigEndian.u8(buffer, tcp + 12) >> 4);
        int length = (int) (ip + BigEndian.u16(buffer, ip + 2) - payload);
        if (length > 0) {
          payloads.add(Bytes.copyOf(buffer, payload, length).toArray());
        }
      }
    }
    return payloads;
  }

  private static void negotiate(DaplMessage peer) {
    if (DaplSettings.of(1024).negotiate(peer) instanceof Ok<DaplAgreement> agreed) {
      assertThat(agreed.value().mtuBytes()).isIn(256, 512, 1024);
      assertThat(agreed.value().readsOut()).isBetween(0, 4);
    }
  }
}
