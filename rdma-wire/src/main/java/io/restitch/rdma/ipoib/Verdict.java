package io.restitch.rdma.ipoib;

/** Whether a frame can be cut into segments, and why not. */
public enum Verdict {
  /** It can. */
  OK,
  /** The frame ends inside its headers, or before the length that its IP header states. */
  TRUNCATED,
  /** The link header names neither IPv4 nor IPv6. */
  NOT_IP,
  /** The IP packet holds another protocol. */
  NOT_TCP,
  /** The IP packet is a fragment. */
  IP_FRAGMENT,
  /** A version, a header length, an option's length or the IP length cannot be right. */
  MALFORMED,
  /** An IPv6 jumbo payload or home address option, or a routing header of an unknown type. */
  UNSUPPORTED_OPTION,
  /** The template would be longer than {@link LargeSend.Builder#maxHeaderBytes}. */
  HEADER_TOO_LONG,
  /** The payload is longer than {@link LargeSend.Builder#maxPayloadBytes}. */
  PAYLOAD_TOO_LONG,
  /** The MSS is not positive, or makes segments that no IP length field can describe. */
  BAD_MSS,
  /** The payload makes fewer segments than {@link LargeSend.Builder#minSegments}. */
  TOO_FEW_SEGMENTS,
  /** SYN, RST or URG is set, which means something else once it is repeated in several segments. */
  CONTROL_FLAGS
}
