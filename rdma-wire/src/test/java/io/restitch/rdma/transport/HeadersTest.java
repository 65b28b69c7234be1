package io.restitch.rdma.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HexFormat;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersTest {
  @Test
  void everyHeaderMatchesItsLiteralBytesBothWays() {
    check(
        "f0a30102 05040607",
        new Lrh(),
        "LRH vl=15 sl=10 lnh=3 dlid=258 packetWords=1284 slid=1543",
        new Lrh.Writer().vl(15).sl(10).lnh(3).dlid(258).packetWords(1284).slid(1543)::writeTo);
    check(
        "6ab12345 01021b40 0000000000000001 0000000000000002 0000000000000003 0000000000000004",
        new Grh(),
        "GRH trafficClass=171 flowLabel=0x12345 payloadLength=258 nextHeader=27 hopLimit=64",
        new Grh.Writer()
                .version(6)
                .trafficClass(171)
                .flowLabel(0x12345)
                .payloadLength(258)
                .nextHeader(27)
                .hopLimit(64)
                .sgidHigh(1)
                .sgidLow(2)
                .dgidHigh(3)
                .dgidLow(4)
            ::writeTo);
    check(
        "0aa08001 80010203 80ffffff",
        new Bth(),
        "BTH opcode=0xa solicited padCount=2 pkey=0x8001 fecn destQp=66051 ackRequest psn=16777215",
        new Bth.Writer()
                .opcode(10)
                .solicited(true)
                .padCount(2)
                .pkey(0x8001)
                .fecn(true)
                .destQp(66051)
                .ackRequest(true)
                .psn(-1)
            ::writeTo);
    check(
        "81400000 40000000 00000000",
        new Bth(),
        "BTH opcode=0x81 migrated padCount=0 pkey=0x0 becn destQp=0 psn=0",
        new Bth.Writer().opcode(0x81).migrated(true).becn(true)::writeTo);
    check(
        "8000000000000001 f0000002 80000000",
        new Reth(),
        "RETH va=0x8000000000000001 rkey=0xf0000002 dmaLength=2147483648",
        new Reth.Writer().va(Long.MIN_VALUE + 1).rkey(0xF0000002).dmaLength(1L << 31)::writeTo);
    check(
        "62000102",
        new Aeth(),
        "AETH NAK_REMOTE_ACCESS_ERROR syndrome=0x62 msn=258",
        new Aeth.Writer().syndrome(0x62).msn(258)::writeTo);
    check(
        "0000000000000001 00000002 0000000000000003 0000000000000004",
        new AtomicEth(),
        "AtomicETH va=0x1 rkey=0x2 swapOrAdd=0x3 compare=0x4",
        new AtomicEth.Writer().va(1).rkey(2).swapOrAdd(3).compare(4)::writeTo);
    check(
        "0100000000000002",
        new AtomicAckEth(),
        "AtomicAckETH original=0x100000000000002",
        new AtomicAckEth.Writer().original(0x100000000000002L)::writeTo);
    check(
        "80010000 00000102",
        new Deth(),
        "DETH qkey=0x80010000 srcQp=258",
        new Deth.Writer().qkey(0x80010000).srcQp(258)::writeTo);
    check(
        "00010203",
        new Rdeth(),
        "RDETH eeContext=66051",
        new Rdeth.Writer().eeContext(66051)::writeTo);
    check("00010203", new Xrceth(), "XRCETH srq=66051", new Xrceth.Writer().srq(66051)::writeTo);
    check(
        "f1020304",
        new Ieth(),
        "IETH rkey=0xf1020304",
        new Ieth.Writer().rkey(0xF1020304)::writeTo);
    check(
        "f1020304",
        new ImmDt(),
        "ImmDt value=0xf1020304",
        new ImmDt.Writer().value(0xF1020304)::writeTo);
    check(
        "00000012",
        new Feth(),
        "FETH selectivity=1 placementType=0x2",
        new Feth.Writer().selectivity(1).placementType(2)::writeTo);
  }

  @Test
  void aValueTooWideForItsFieldIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Bth.Writer().destQp(1 << 24))
        .withMessageContaining("destQp");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 0",
    "1, 1, 0",
    "5, 6, 0",
    "30, 32768, 0",
    "31, -1, 0",
    "32, -1, 655360000",
    "33, -1, 10000",
    "44, -1, 640000",
    "63, -1, 491520000"
  })
  void aSyndromeGivesCreditsOrAWait(int syndrome, int credits, long waitNs) {
    var aeth = new Aeth();
    aeth.wrap(MemorySegment.ofArray(new byte[] {(byte) syndrome, 0, 0, 0}), 0, 4);

    assertThat(aeth.credits()).isEqualTo(credits);
    assertThat(aeth.rnrWaitNs()).isEqualTo(waitNs);
  }

  @ParameterizedTest
  @CsvSource({
    "0x0B, RC_WRITE_ONLY_IMMEDIATE, 32",
    "0x0E, RC_READ_RESPONSE_MIDDLE, 12",
    "0x12, RC_ATOMIC_ACKNOWLEDGE, 24",
    "0x15, UNKNOWN_0x15, 12",
    "0x1C, RC_FLUSH, 32",
    "0x26, UC_WRITE_FIRST, 28",
    "0x2C, UNKNOWN_0x2c, 12",
    "0x44, RD_SEND_ONLY, 24",
    "0x51, RD_ACKNOWLEDGE, 20",
    "0x65, UD_SEND_ONLY_IMMEDIATE, 24",
    "0x80, CNP, 12",
    "0x81, CNP, 12",
    "0xA1, XRC_SEND_MIDDLE, 16",
    "0xB1, XRC_ACKNOWLEDGE, 16",
    "0xB3, XRC_COMPARE_SWAP, 44",
    "0xE0, UNKNOWN_0xe0, 12"
  })
  void anOpcodeKnowsItsNameAndHeaders(int value, String name, int headersLength) {
    assertThat(Opcode.of(value)).hasToString(name);
    assertThat(Opcode.of(value).headersLength()).isEqualTo(headersLength);
    assertThat(IntStream.range(0, 256)).allMatch(each -> Opcode.of(each).value() == each);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rc-send-wrap",
        "rc-send-reordered",
        "rc-mixed-ipv6",
        "rc-mixed-lossy",
        "rc-any-interface",
        "uc-mixed",
        "ud",
        "nfs3",
        "nfs42",
        "nfs3-lossy",
        "rmpp",
        "rmpp-lossy",
        "ucx-ud-1.13",
        "ucx-ud-1.13-unanswered",
        "ucx-ud-1.22",
        "ucx-ud-1.22-lossy"
      })
  void writingTheDecodedFieldsGivesBackTheKernelsBytes(String name) throws IOException {
    var icrc = new Icrc();
    int[] packets = {0};
    TrackerCapturesTest.read(
        Samples.recorded(name),
        packet -> {
          MemorySegment original = packet.buffer().asSlice(packet.offset(), packet.wireLength());
          MemorySegment copy = MemorySegment.ofArray(new byte[packet.wireLength()]);
          int bthStart = (int) (packet.bthOffset() - packet.offset());
          copy.copyFrom(original.asSlice(0, bthStart));
          long at = rewriteHeaders(packet, copy, bthStart);
          MemorySegment.copy(
              packet.buffer(), packet.payloadOffset(), copy, at, packet.payloadLength());
          int covered = (int) at + packet.payloadLength() + packet.bth().padCount();
          Icrc.write(copy, covered, icrc.compute(packet.fabric(), copy, 0, bthStart, covered));
          assertThat(copy.mismatch(original)).as("frame %d", packet.frame()).isEqualTo(-1);
          packets[0]++;
        });
    assertThat(packets[0]).isGreaterThan(10);
  }

  private static long rewriteHeaders(Packet packet, MemorySegment out, long start) {
    Bth bth = packet.bth();
    long at =
        new Bth.Writer()
            .opcode(bth.opcode())
            .solicited(bth.solicited())
            .migrated(bth.migrated())
            .padCount(bth.padCount())
            .version(bth.version())
            .pkey(bth.pkey())
            .fecn(bth.fecn())
            .becn(bth.becn())
            .destQp(bth.destQp())
            .ackRequest(bth.ackRequest())
            .psn(bth.psn())
            .writeTo(out, start);
    for (Extension extension : Extension.values()) {
      if (packet.opcode().has(extension)) {
        at =
            switch (packet.header(extension)) {
              case Deth deth ->
                  new Deth.Writer().qkey(deth.qkey()).srcQp(deth.srcQp()).writeTo(out, at);
              case Reth reth ->
                  new Reth.Writer()
                      .va(reth.va())
                      .rkey(reth.rkey())
                      .dmaLength(reth.dmaLength())
                      .writeTo(out, at);
              case Aeth aeth ->
                  new Aeth.Writer().syndrome(aeth.syndrome()).msn(aeth.msn()).writeTo(out, at);
              case ImmDt immediate -> new ImmDt.Writer().value(immediate.value()).writeTo(out, at);
              case Ieth ieth -> new Ieth.Writer().rkey(ieth.rkey()).writeTo(out, at);
              default -> throw new AssertionError("no recorded capture has a " + extension);
            };
      }
    }
    return at;
  }

  private static void check(
      String hex, Header view, String text, ToLongBiFunction<MemorySegment, Long> writer) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    MemorySegment dirty = MemorySegment.ofArray(new byte[1 + bytes.length]).fill((byte) -1);

    assertThat(writer.applyAsLong(dirty, 1L)).isEqualTo(dirty.byteSize());
    assertThat(dirty.asSlice(1).toArray(ValueLayout.JAVA_BYTE)).isEqualTo(bytes);
    assertThat(view.wrap(dirty, 1, bytes.length - 1)).isFalse();
    assertThat(view.wrap(dirty, 1, bytes.length)).isTrue();
    assertThat(view).hasToString(text);
  }
}
