package io.restitch.rdma.cm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.restitch.rdma.bytes.BigEndian;
import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.value.Bytes;
import io.restitch.rdma.value.Gid;
import io.restitch.testing.Samples;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CmMadTest {
  private static final Gid CLIENT = Gid.ofIpv4(0xC0000201);
  private static final Gid SERVER = Gid.ofIpv4(0xC0000202);
  private static final CmPath PATH =
      new CmPath(1, 2, new Gid(3, 4), new Gid(5, 6), 0x789AB, 0x21, 0x22, 0x23, 0xC, true, 0x11);
  private static final String PATH_START =
      "00010002" + "%016x%016x%016x%016x".formatted(3, 4, 5, 6);
  private static final String IDS = "0000000100000002";
  private static final Bytes INFO = Bytes.of(new byte[] {0x77});
  private static final Bytes DATA = Bytes.of(new byte[] {0x2A});

  @ParameterizedTest
  @ValueSource(strings = {"nfs3", "nfs42", "nfs3-lossy"})
  void recordedMessagesAreWrittenBackToTheSameBytes(String name) throws IOException {
    assertRoundTrips(Samples.recorded(name), 5);
  }

  @ParameterizedTest
  @CsvSource({"ib-native-erf, 9", "rxe-rdma-cm, 12", "rxe-rping, 5"})
  void thirdPartyMessagesAreWrittenBackToTheSameBytes(String name, int count) throws IOException {
    assertRoundTrips(Samples.thirdParty(name), count);
  }

  /**
   * The values are tshark 4.0's, but for the flow label and packet rate, whose word it misreads.
   */
  @Test
  void linuxsHandshakeHasTheFieldsThatTsharkShows() throws IOException {
    List<CmMad> mads =
        CmFuzz.mads(Samples.recorded("nfs3")).stream().map(CmMadTest::decode).toList();
    var ip = new IpHeader(CLIENT, 0xB0C6, SERVER);
    Req request =
        Req.builder(ServiceId.ip(ServiceId.TCP, 20049), 0xC83C55DC, 0x11, 0x96122E)
            .localCaGuid(0xFF_FE00_0001L)
            .reads(0x80, 0)
            .retries(6, 0)
            .primaryPath(
                new CmPath(65535, 65535, CLIENT, SERVER, 0x5B64B, 0, 0, 0x40, 0, false, 0x13))
            .privateData(ip.followedBy(new RpcPrivateData(true, 4096, 4096).encode()))
            .build();
    Rep reply =
        Rep.builder(request, 0xC93C55DC, 0x11, 0x690147)
            .localCaGuid(0xFF_FE00_0002L)
            .targetAckDelay(0x0F)
            .rnrRetryCount(0)
            .privateData(new RpcPrivateData(false, 4096, 4096).encode())
            .build();

    assertThat(mads.getFirst().tid()).isEqualTo(0x2_DC55_3CC8L);
    assertThat(mads)
        .extracting(CmMad::message)
        .containsExactly(
            request,
            reply,
            new Rtu(0xC83C55DC, 0xC93C55DC, Bytes.EMPTY),
            new Dreq(0xC83C55DC, 0xC93C55DC, 0x11, Bytes.EMPTY),
            new Drep(0xC93C55DC, 0xC83C55DC, Bytes.EMPTY));
    assertThat(request.ipHeader()).contains(ip);
    assertThat(mads.getFirst().appendTo(new StringBuilder()))
        .hasToString(
            "REQ local=0xc83c55dc service=tcp:20049 from=192.0.2.1 port=45254 to=192.0.2.2 RC qp=17"
                + " psn=9835054 mtu=1024 readsIn=128 readsOut=0 rpcSend=4096 rpcReceive=4096 rpcInvalidate");
  }

  @Test
  void reqHasEachFieldInItsPlace() {
    assertLayout(
        new Req(
            1,
            0x020304,
            new ServiceId(5),
            6,
            7,
            8,
            9,
            10,
            11,
            12,
            0x11,
            2,
            true,
            13,
            0x12,
            5,
            14,
            4,
            true,
            3,
            9,
            false,
            1,
            PATH,
            CmPath.NONE,
            true,
            DATA),
        0x10,
        "0000000100020304000000000000000500000000000000060000000000000007"
            + "0000080900000a0b00000c8d00000d95000e4b91"
            + PATH_START
            + "789ab0212223c888"
            + "00".repeat(43)
            + "04");
  }

  @Test
  void repHasEachFieldInItsPlace() {
    assertLayout(
        new Rep(1, 2, 0xAABBCC, 3, 4, 5, 6, 7, 8, 9, 0x11, 2, true, 5, true, DATA),
        0x13,
        IDS + "00000004000005aa000006bb000007cc08098db00000000000000003");
  }

  @Test
  void theOtherMessagesHaveEachFieldInItsPlace() {
    String info = "77" + "00".repeat(71);
    var service = new ServiceId(5);

    assertLayout(new Mra(1, 2, 2, 0x11, DATA), 0x11, IDS + "8088");
    assertLayout(new Rej(1, 2, 1, 28, 3, INFO, DATA), 0x12, IDS + "4006001c" + info);
    assertLayout(new Rtu(1, 2, DATA), 0x14, IDS);
    assertLayout(new Dreq(1, 2, 0x030405, DATA), 0x15, IDS + "03040500");
    assertLayout(new Drep(1, 2, DATA), 0x16, IDS);
    assertLayout(new SidrReq(1, 0x8001, service, DATA), 0x17, "00000001800100000000000000000005");
    assertLayout(
        new SidrRep(1, 2, service, 3, 4, 0xAABBCC, 6, INFO, DATA),
        0x18,
        "000000010206aabb000003cc000000000000000500000004" + info);
    assertLayout(
        new Lap(1, 2, 3, 0x11, PATH, DATA),
        0x19,
        IDS + "000000000000038800000000" + PATH_START + "789ab0222321c888");
    assertLayout(new Apr(1, 2, 3, 4, INFO, DATA), 0x1A, IDS + "04030000" + info);
  }

  @Property(seed = "31", tries = 400)
  void anyBodyDecodesAndLosesOnlyItsReservedBits(@ForAll long seed, @ForAll CmType type) {
    byte[] bytes = new byte[Mad.LENGTH];
    new Random(seed).nextBytes(bytes);
    System.arraycopy(new byte[] {1, 7, 2, 3}, 0, bytes, 0, 4);
    BigEndian.put16(MemorySegment.ofArray(bytes), 16, type.attributeId());
    byte[] ones = bytes.clone();
    Arrays.fill(ones, 4, 16, (byte) 0xFF);
    Arrays.fill(ones, 18, Mad.LENGTH, (byte) 0xFF);
    byte[] used = encode(decode(ones));
    byte[] expected = new byte[Mad.LENGTH];
    int reservedBits = 0;
    for (int i = 0; i < Mad.LENGTH; i++) {
      expected[i] = (byte) (bytes[i] & used[i]);
      reservedBits += i < MadHeader.LENGTH ? 0 : Integer.bitCount(~used[i] & 0xFF);
    }

    assertThat(encode(decode(bytes))).isEqualTo(expected);
    assertThat(reservedBits)
        .isEqualTo(
            switch (type) {
              case REQ -> 63;
              case MRA -> 9;
              case REJ -> 7;
              case REP -> 4;
              case RTU, DREP, SIDR_REP -> 0;
              case DREQ -> 8;
              case SIDR_REQ, APR -> 16;
              case LAP -> 79;
            });
    CmFuzz.fuzzerTestOneInput(bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 1, 255, TRUNCATED",
    "0, 1, 23, TRUNCATED",
    "1, 3, 256, OTHER_CLASS",
    "0, 2, 256, UNSUPPORTED_VERSION",
    "2, 1, 256, UNSUPPORTED_VERSION",
    "3, 1, 256, NOT_A_MESSAGE",
    "17, 1, 256, NOT_A_MESSAGE",
    "17, 27, 256, NOT_A_MESSAGE"
  })
  void otherBytesAreRefusedWithAReason(int at, byte value, int length, CmMad.Fault fault) {
    byte[] bytes = encode(new CmMad(1, new Rtu(1, 2, DATA)));
    bytes[at] = value;

    assertThat(CmMad.decode(MemorySegment.ofArray(bytes), 0, length)).isEmpty();
    assertThat(CmMad.check(MemorySegment.ofArray(bytes), 0, length)).isEqualTo(fault);
  }

  @Test
  void aValueThatDoesNotFitIsABadCall() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Dreq(1, 2, 1 << 24, DATA))
        .withMessageContaining("remoteQp");
    assertThatIllegalArgumentException().isThrownBy(() -> new Rtu(1, 2, Bytes.of(new byte[225])));
    assertThatIllegalArgumentException().isThrownBy(() -> new RpcPrivateData(true, 1500, 1024));
  }

  @ParameterizedTest
  @CsvSource({
    "8, bad-service-id",
    "17, bad-primary-packet-rate",
    "28, consumer",
    "34, 34",
    "35, unsupported-vendor-option",
    "65535, 65535"
  })
  void aRejectionPrintsItsReason(int reason, String name) {
    assertThat(new Rej(1, 2, 0, reason, 0, INFO, DATA).appendTo(new StringBuilder()))
        .hasToString("REJ local=0x1 remote=0x2 of=REQ reason=" + name);
  }

  @Test
  void onlyAnIpServiceWithTheRightVersionsHasAnIpHeader() {
    var ip = new IpHeader(new Gid(1, 2), 3, new Gid(4, 5));
    var udp = ServiceId.ip(ServiceId.UDP, 53);
    var request = new SidrReq(1, 0, udp, ip.followedBy(DATA));

    assertThat(udp.value()).isEqualTo(0x0111_0035L);
    assertThat(request.ipHeader()).contains(ip);
    assertThat(request.applicationData()).isEqualTo(DATA.paddedTo(180));
    assertThat(new SidrReq(1, 0, new ServiceId(1), ip.followedBy(DATA)).ipHeader()).isEmpty();
    assertThat(new SidrReq(1, 0, udp, DATA).applicationData()).isEqualTo(DATA.paddedTo(216));
  }

  @Test
  void rpcPrivateDataIsFoundAtAnyOffsetButOnlyWhole() {
    var found = RpcPrivateData.find(Bytes.of(HexFormat.of().parseHex("010203f6ab0e1801fe00ff")));

    assertThat(found).contains(new RpcPrivateData(false, 1024, 256 * 1024));
    assertThat(new RpcPrivateData(true, 8192, 1024).inlineBytesTo(found.orElseThrow()))
        .isEqualTo(8192);
    assertThat(RpcPrivateData.find(Bytes.of(HexFormat.of().parseHex("00f6ab0e18010000"))))
        .isEmpty();
    assertThat(RpcPrivateData.find(Bytes.of(HexFormat.of().parseHex("f6ab0e1802000000"))))
        .isEmpty();
  }

  private static void assertRoundTrips(Path capture, int count) throws IOException {
    assertThat(CmFuzz.mads(capture))
        .hasSize(count)
        .allSatisfy(bytes -> assertThat(encode(decode(bytes))).isEqualTo(bytes));
  }

  private static void assertLayout(CmMessage message, int attribute, String fields) {
    var mad = new CmMad(9, 8, message);
    String header = "01070203000000000000000000000009%04x000000000008".formatted(attribute);
    byte[] bytes = Arrays.copyOf(HexFormat.of().parseHex(header + fields + "2a"), Mad.LENGTH);

    assertThat(Bytes.of(encode(mad))).isEqualTo(Bytes.of(bytes));
    assertThat(decode(bytes)).isEqualTo(mad);
  }

  private static CmMad decode(byte[] bytes) {
    return CmMad.decode(MemorySegment.ofArray(bytes), 0, bytes.length).orElseThrow();
  }

  private static byte[] encode(CmMad mad) {
    var buffer = MemorySegment.ofArray(new byte[Mad.LENGTH + 1]).fill((byte) 0xFF);
    mad.encode(buffer, 1);
    return Bytes.copyOf(buffer, 1, Mad.LENGTH).toArray();
  }
}
