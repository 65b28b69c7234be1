package io.restitch.rdma.dapl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.dapl.DaplResult.Ok;
import io.restitch.rdma.dapl.DaplResult.Refused;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import io.restitch.testing.Allocation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DaplMessageTest {
  private final byte[] out = new byte[DaplMessage.MAX_LENGTH];

  @Test
  void theRecordedRequestDecodes() throws IOException {
    ScmMessage request = scm(DaplFuzz.seeds().getFirst()).orElseThrow();

    assertThat(request.version()).isEqualTo(9);
    assertThat(request.op()).isEqualTo(DaplOp.REQ);
    assertThat(request.source())
        .isEqualTo(DaplAddress.rc(0, Gid.of(InetAddress.ofLiteral("fe80::ff:fe00:2")), 32));
    assertThat(request.socket().toInetSocketAddress())
        .isEqualTo(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 40738));
    assertThat(request.readsIn()).hasValue(4);
    assertThat(request.mtuCode()).hasValue(3);
    assertThat(request.privateData().toArray()).hasSize(48).startsWith(1, 2).endsWith(48);
  }

  @Test
  void everyRecordedMessageIsWrittenBackToTheSameBytes() throws IOException {
    var steps = new ArrayList<String>();
    for (byte[] payload : DaplFuzz.seeds()) {
      if (scm(payload) instanceof Ok<ScmMessage>(ScmMessage message)) {
        assertThat(encode(message, DaplLayout.COMPACT)).isEqualTo(payload);
        steps.add(message.op().name());
      } else {
        steps.add(
            new ScmReader(new SplitStream(payload, 0, 1)).readyToUse() == null
                ? "RTU"
                : Bytes.of(payload).toString());
      }
    }

    assertThat(String.join(" ", steps))
        .isEqualTo("REQ REP RTU REQ REP RTU" + " 0000dead".repeat(4));
  }

  @Test
  void garbageInByte32OfAVersion8ReplyIsNoMtu() {
    byte[] reply = message(8, 2, 148, 0);
    reply[32] = 5;
    ScmMessage peer = scm(reply).orElseThrow();

    assertThat(peer.mtuCode()).isEmpty();
    assertThat(DaplSettings.of(4096).negotiate(peer).orElseThrow().mtuBytes()).isEqualTo(2048);
    assertThat(encode(peer, DaplLayout.COMPACT)).isEqualTo(message(8, 2, 148, 0));
  }

  @Property(seed = "41", tries = 200, edgeCases = EdgeCasesMode.NONE)
  void everyPairOfVersionsNegotiatesWhateverTheReservedBytesHold(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 5) int localCode,
      @ForAll @IntRange(min = 1, max = 5) int peerCode,
      @ForAll @IntRange(max = 255) int localReads,
      @ForAll @IntRange(max = 255) int peerReads,
      @ForAll boolean override) {
    var random = new Random(seed);
    int localMtu = 128 << localCode;
    for (int pair = 0; pair < 16; pair++) {
      int ours = 6 + pair / 4;
      int theirs = 6 + pair % 4;
      byte[] bytes = new byte[theirs < 8 ? 150 : 148];
      random.nextBytes(bytes);
      System.arraycopy(new byte[] {0, (byte) theirs, 0, 2}, 0, bytes, 0, 4);
      Arrays.fill(bytes, 16, 18, (byte) 0);
      bytes[28] = theirs >= 7 ? (byte) peerReads : bytes[28];
      bytes[32] = theirs >= 9 ? (byte) peerCode : bytes[32];
      int common = Math.min(ours, theirs);
      int fallback = override ? localMtu : Math.min(localMtu, 2048);
      var expected =
          new Ok<>(
              new DaplAgreement(
                  common,
                  common >= 7 ? Math.min(localReads, peerReads) : localReads,
                  common >= 8 ? 24 : 16,
                  common >= 9 ? Math.min(localMtu, 128 << peerCode) : fallback));
      var settings = new DaplSettings(ours, 1, localReads, localMtu, override);

      assertThat(scm(bytes).flatMap(settings::negotiate)).isEqualTo(expected);
      assertThat(ucm(bytes).flatMap(settings::negotiate)).isEqualTo(expected);
      UcmMessage datagram = ucm(bytes).orElseThrow();
      assertThat(datagram.retransmissions().isPresent()).isEqualTo(theirs >= 8);
      assertThat(datagram.to().port() >> 16).isEqualTo(theirs >= 8 ? bytes[30] & 0xFF : 0);
    }
  }

  @Test
  void theFallbackIsNoMoreThanThePortCarries() {
    ScmMessage peer = scm(message(8, 2, 148, 0)).orElseThrow();
    assertThat(DaplSettings.of(1024).negotiate(peer).orElseThrow().mtuBytes()).isEqualTo(1024);
  }

  @Test
  void onlyVersion6IsReadInTheEarlyLayout() {
    byte[] bytes = message(9, 1, 148, 1);
    bytes[43] = 17;
    bytes[148] = 42;
    assertThat(ScmMessage.decode(MemorySegment.ofArray(bytes), 0, 149, DaplLayout.EARLY))
        .isEqualTo(scm(bytes));
  }

  @Test
  void anOverrideHoldsForAPeerThatStatesNoMtu() {
    ScmMessage peer = scm(message(8, 2, 148, 0)).orElseThrow();

    assertThat(DaplSettings.of(1024).withMtuOverride(4096).negotiate(peer).orElseThrow().mtuBytes())
        .isEqualTo(4096);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 6, 255})
  void anMtuCodeOutOfRangeIsRefused(int code) {
    byte[] bytes = message(9, 1, 148, 0);
    bytes[32] = (byte) code;

    assertThat(scm(bytes).flatMap(DaplSettings.of(4096)::negotiate))
        .isEqualTo(new Refused<>(DaplRefusal.MTU_OUT_OF_RANGE));
  }

  @Test
  void aDatagramWithMtuCodeZeroStatesNoMtu() {
    var agreed = ucm(message(9, 1, 148, 0)).flatMap(DaplSettings.of(4096)::negotiate);

    assertThat(agreed.orElseThrow().mtuBytes()).isEqualTo(2048);
  }

  @ParameterizedTest
  @CsvSource({
    "5, 1, 150, 0, VERSION_TOO_OLD",
    "9, 0, 148, 0, UNKNOWN_OP",
    "9, 8, 148, 0, UNKNOWN_OP",
    "9, 1, 147, 0, TRUNCATED",
    "9, 1, 147, 5, TRUNCATED",
    "8, 1, 148, 69, PRIVATE_DATA_TOO_LONG",
    "7, 1, 150, 119, PRIVATE_DATA_TOO_LONG",
    "9, 1, 148, 32768, PRIVATE_DATA_TOO_LONG",
    "9, 1, 148, 65535, PRIVATE_DATA_TOO_LONG"
  })
  void badMessagesAreRefused(
      int version, int op, int header, int privateLength, DaplRefusal reason) {
    byte[] bytes = message(version, op, header, privateLength);

    assertThat(scm(bytes)).isEqualTo(new Refused<>(reason));
    assertThat(ucm(bytes)).isEqualTo(new Refused<>(reason));
  }

  @ParameterizedTest
  @CsvSource({
    "6, EARLY, 146, 32, 144",
    "6, PADDED, 150, 36, 148",
    "7, PADDED, 150, 36, 148",
    "8, COMPACT, 148, 36, 148"
  })
  void eachLayoutPutsAddressesAndPrivateDataInItsOwnPlace(
      int version, DaplLayout layout, int header, int source, int datagramData) {
    byte[] stream = message(version, 1, header, 1);
    stream[source + 7] = 17;
    byte[] datagram = stream.clone();
    stream[header] = 42;
    datagram[datagramData] = 42;

    var scm = ScmMessage.decode(MemorySegment.ofArray(stream), 0, stream.length, layout);
    for (DaplMessage message : List.of(scm.orElseThrow(), ucm(datagram).orElseThrow())) {
      assertThat(message.source().qp()).isEqualTo(17);
      assertThat(message.privateData()).hasToString("2a");
      assertThat(encode(message, layout))
          .isEqualTo(message instanceof ScmMessage ? stream : datagram);
    }
  }

  @Test
  void aDatagramHasEachFieldInItsPlace() {
    var from =
        new UcmMessage.End(
            0x112233, 0x44, 0x55, 10, 3, new DaplAddress(0x66, new Gid(1, 2), 0x77, 4));
    var to =
        new UcmMessage.End(0x8899AA, 0xBB, 0xCC, 0, 0, DaplAddress.rc(0xDD, new Gid(3, 4), 0xEE));
    var message =
        new UcmMessage(
            9,
            DaplOp.DREQ,
            from,
            to,
            OptionalInt.of(16),
            OptionalInt.of(2),
            OptionalInt.of(5),
            Bytes.of(new byte[] {42}));
    byte[] bytes =
        HexFormat.of()
            .parseHex(
                "00090006223399aa00000044000000bb0001000000000055000000cc1011880205000000"
                    + "0a000066000000770000000000000001000000000000000200000304"
                    + "000000dd000000ee0000000000000003000000000000000400000002"
                    + "00".repeat(56)
                    + "2a");

    assertThat(encode(message, DaplLayout.COMPACT)).isEqualTo(bytes);
    assertThat(ucm(bytes)).isEqualTo(new Ok<>(message));
  }

  @Test
  void aMessageCannotHoldAFieldThatItsVersionLacks() {
    var source = DaplAddress.rc(0, Gid.ZERO, 1);
    var one = OptionalInt.of(1);

    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new ScmMessage(8, DaplOp.REQ, source, ScmSocket.NONE, one, one, Bytes.EMPTY))
        .withMessageContaining("mtuCode");
    assertThatIllegalArgumentException().isThrownBy(() -> DaplSettings.of(1500));
  }

  @Property(seed = "42", tries = 400)
  void anySplitOfTheStreamGivesTheSameMessage(
      @ForAll long seed,
      @ForAll @IntRange(min = 6, max = 9) int version,
      @ForAll @IntRange(max = 68) int privateLength,
      @ForAll @IntRange(min = 1, max = 200) int maxPiece)
      throws IOException {
    byte[] bytes = message(version, 1, version < 8 ? 150 : 148, privateLength);
    for (int i = 1; i <= privateLength; i++) {
      bytes[bytes.length - i] = (byte) i;
    }
    byte[] cut = Arrays.copyOf(bytes, new Random(seed).nextInt(bytes.length));

    assertThat(new ScmReader(new SplitStream(bytes, seed, maxPiece)).request().orElseThrow())
        .isEqualTo(scm(bytes).orElseThrow());
    assertThat(new ScmReader(new SplitStream(cut, seed, maxPiece)).request())
        .isEqualTo(new Refused<>(DaplRefusal.CLOSED));
  }

  @Test
  void aRetriedRequestWithAPaddedHeaderKeepsItsPrivateData() throws IOException {
    byte[] bytes = message(9, 1, 150, 1);
    bytes[150] = 42;

    assertThat(new ScmReader(new SplitStream(bytes, 0, 0)).request().orElseThrow().privateData())
        .hasToString("2a");
  }

  @Test
  void paddingThatComesTooLateFailsTheHandshake() throws IOException {
    byte[] bytes = Arrays.copyOf(message(9, 1, 150, 0), 154);
    bytes[151] = 9;
    bytes[153] = 5;
    var reader = new ScmReader(new SplitStream(bytes, 0, 1));

    assertThat(reader.request()).isInstanceOf(Ok.class);
    assertThat(reader.readyToUse()).isEqualTo(DaplRefusal.UNEXPECTED_OP);
  }

  @Test
  void aRejectionThatIsTwoBytesShortForAnOldInitiatorIsRead() throws IOException {
    byte[] bytes = message(7, 3, 148, 1);
    bytes[148] = 42;

    assertThat(new ScmReader(new SplitStream(bytes, 0, 7)).reply(7).orElseThrow().privateData())
        .hasToString("2a");
  }

  @Property(seed = "43", tries = 300)
  void damagedMessagesKeepTheInvariants(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    byte[] bytes =
        message(
            random.nextInt(5, 11), random.nextInt(9), random.nextInt(144, 153), random.nextInt(70));
    for (int i = 0; i < 30; i++) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    }
    DaplFuzz.fuzzerTestOneInput(bytes);
  }

  @Test
  void encodingMakesNoGarbage() throws IOException {
    byte[] bytes = DaplFuzz.seeds().getFirst();
    var buffer = MemorySegment.ofArray(out);

    for (DaplMessage message : List.of(scm(bytes).orElseThrow(), ucm(bytes).orElseThrow())) {
      assertThat(Allocation.onceWarm(() -> message.encode(buffer, 0))).isZero();
    }
  }

  private byte[] encode(DaplMessage message, DaplLayout layout) {
    Arrays.fill(out, (byte) 0xFF);
    return Arrays.copyOf(out, message.encode(MemorySegment.ofArray(out), 0, layout));
  }

  private static byte[] message(int version, int op, int header, int privateLength) {
    byte[] bytes = new byte[header + privateLength];
    bytes[1] = (byte) version;
    bytes[3] = (byte) op;
    BigEndian.put16(MemorySegment.ofArray(bytes), 16, privateLength);
    return bytes;
  }

  private static DaplResult<ScmMessage> scm(byte[] bytes) {
    return ScmMessage.decode(MemorySegment.ofArray(bytes), 0, bytes.length);
  }

  private static DaplResult<UcmMessage> ucm(byte[] bytes) {
    return UcmMessage.decode(MemorySegment.ofArray(bytes), 0, bytes.length);
  }
}
