package io.restitch.rdma.cm;

import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.transport.Flow;
import io.restitch.rdma.transport.Packet;
import io.restitch.rdma.transport.TransportListener;
import io.restitch.rdma.transport.TransportTracker;

/** Brings a transport tracker's datagrams to a CM tracker, and its connections back. */
final class TransportCoupling implements TransportListener, CmListener {
  private final TransportTracker transport;
  private final CmTracker tracker;
  private boolean finished;

  TransportCoupling(TransportTracker transport, CmTracker tracker) {
    this.transport = transport;
    this.tracker = tracker;
  }

  @Override
  public void onDatagram(Flow flow, Packet packet) {
    if (tracker.isCm(packet)) {
      tracker.accept(packet);
    }
  }

  @Override
  public void onFinish() {
    finished = true;
    tracker.finish();
  }

  @Override
  public void onConnect(CmConnection connection) {
    if (!finished && isUsable(connection)) {
      transport.connect(
          connection.active(),
          connection.activeQp(),
          connection.firstPsnFromActive(),
          connection.passive(),
          connection.passiveQp(),
          connection.firstPsnFromPassive(),
          connection.mtuBytes(),
          connection.frame());
    }
  }

  @Override
  public void onDisconnect(CmConnection connection, CmEnd end) {
    // A connection that is merely no longer followed keeps its flows.
    if (!finished && isUsable(connection) && end != CmEnd.EVICTED && end != CmEnd.FINISHED) {
      transport.disconnect(
          connection.active(), connection.activeQp(), connection.passive(), connection.passiveQp());
    }
  }

  /** No real connection lacks an MTU or runs on a management queue pair. */
  private static boolean isUsable(CmConnection connection) {
    return connection.mtuBytes() != 0
        && Math.min(connection.activeQp(), connection.passiveQp()) > Mad.GSI_QP;
  }
}
