package io.restitch.rdma.cm;

import io.restitch.rdma.value.Hex;
import java.util.Optional;

/** The words that messages are printed with. */
final class CmText {
  private static final String[] STEPS = {"REQ", "REP", "other"};

  private CmText() {}

  /** Appends a message's type and its comm ids. */
  static StringBuilder start(StringBuilder text, CmMessage.OfConnection message) {
    text.append(message.type().name());
    hex(text, " local=", message.localCommId());
    return hex(text, " remote=", message.remoteCommId());
  }

  static StringBuilder hex(StringBuilder text, String label, int value) {
    return Hex.append(text.append(label), Integer.toUnsignedLong(value));
  }

  /** Appends a code's name, or its number if it has none. */
  static StringBuilder name(StringBuilder text, String label, int code, String[] names) {
    text.append(label);
    return code < names.length && !names[code].isEmpty()
        ? text.append(names[code])
        : text.append(code);
  }

  /** Appends the message that an MRA or a REJ answers. */
  static StringBuilder step(StringBuilder text, int step) {
    return name(text, " of=", step, STEPS);
  }

  /** Appends the service, with the socket addresses if the RDMA IP CM gave them. */
  static StringBuilder service(StringBuilder text, ServiceId service, Optional<IpHeader> ip) {
    service.appendTo(text.append(" service="));
    return ip.isPresent() ? ip.get().appendTo(text.append(' ')) : text;
  }

  static StringBuilder rpc(StringBuilder text, Optional<RpcPrivateData> rpc) {
    return rpc.isPresent() ? rpc.get().appendTo(text.append(' ')) : text;
  }
}
