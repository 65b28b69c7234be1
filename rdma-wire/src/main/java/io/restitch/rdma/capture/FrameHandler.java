package io.restitch.rdma.capture;

/** Receives the frames of a capture, in file order. */
@FunctionalInterface
public interface FrameHandler {
  /** Handles a frame. The view and its bytes are valid only until this returns. */
  void onFrame(Frame frame);
}
