package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.i32;
import static io.restitch.rdma.bytes.BigEndian.put32;
import static io.restitch.rdma.cm.Bits.bits;
import static io.restitch.rdma.cm.Bits.fits;

import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Rejects a request or a reply, or gives up waiting for one. The rejection of a request may have a
 * local comm id of 0.
 *
 * @param messageRejected 0 for a REQ, 1 for a REP, 2 for anything else
 * @param reason why, such as {@link #CONSUMER}
 * @param infoLength how many bytes of {@code info} count
 * @param info additional information, padded to 72 bytes
 */
public record Rej(
    int localCommId,
    int remoteCommId,
    int messageRejected,
    int reason,
    int infoLength,
    Bytes info,
    Bytes privateData)
    implements CmMessage.OfConnection {
  /** Reason: the sender gave up waiting. */
  public static final int TIMEOUT = 4;

  /** Reason: nobody listens for the service. */
  public static final int BAD_SERVICE_ID = 8;

  /** Reason: the queue pair is still part of another connection. */
  public static final int STALE_CONNECTION = 10;

  /** Reason: the path MTU cannot be used. */
  public static final int BAD_MTU = 26;

  /** Reason: the application said no. */
  public static final int CONSUMER = 28;

  private static final int INFO_LENGTH = 72;
  private static final String[] REASONS = {
    "",
    "no-qp",
    "no-eec",
    "no-resources",
    "timeout",
    "unsupported",
    "bad-comm-id",
    "bad-comm-instance",
    "bad-service-id",
    "bad-transport-type",
    "stale-connection",
    "no-such-rdc",
    "bad-primary-gid",
    "bad-primary-lid",
    "bad-primary-sl",
    "bad-primary-traffic-class",
    "bad-primary-hop-limit",
    "bad-primary-packet-rate",
    "bad-alternate-gid",
    "bad-alternate-lid",
    "bad-alternate-sl",
    "bad-alternate-traffic-class",
    "bad-alternate-hop-limit",
    "bad-alternate-packet-rate",
    "port-and-cm-redirect",
    "port-redirect",
    "bad-mtu",
    "too-few-responder-resources",
    "consumer",
    "bad-rnr-retry-count",
    "duplicate-local-comm-id",
    "bad-class-version",
    "bad-primary-flow-label",
    "bad-alternate-flow-label",
    "",
    "unsupported-vendor-option"
  };

  /** Checks that each field fits its place, and pads the private data. */
  public Rej {
    fits("messageRejected", messageRejected, 2);
    fits("reason", reason, 16);
    fits("infoLength", infoLength, 7);
    info = info.paddedTo(INFO_LENGTH);
    privateData = CmType.REJ.pad(privateData);
  }

  @Override
  public CmType type() {
    return CmType.REJ;
  }

  @Override
  public StringBuilder appendTo(StringBuilder text) {
    CmText.step(CmText.start(text, this), messageRejected);
    return CmText.name(text, " reason=", reason, REASONS);
  }

  static Rej read(MemorySegment buffer, long body) {
    int word = i32(buffer, body + 8);
    return new Rej(
        i32(buffer, body),
        i32(buffer, body + 4),
        word >>> 30,
        bits(word, 0, 16),
        bits(word, 17, 7),
        Bytes.copyOf(buffer, body + 12, INFO_LENGTH),
        CmType.REJ.readPrivateData(buffer, body));
  }

  void write(MemorySegment buffer, long body) {
    put32(buffer, body + 8, (messageRejected << 30) | (infoLength << 17) | reason);
    info.copyTo(buffer, body + 12);
  }
}
