package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.UnaryOperator;

/** The org's own reply, which a {@link Hook} may edit or damage before it is sent. */
public final class EditableResponse extends Response {
  /** How much of the body reaches the client. */
  public enum Delivery {
    WHOLE,
    /** Half of it, and then the connection closes. */
    CUT,
    /** Half of it, and then nothing. */
    STALLED
  }

  private final Delivery delivery;

  public EditableResponse(Response original) {
    this(original, original.body(), Delivery.WHOLE);
  }

  private EditableResponse(Response original, byte[] body, Delivery delivery) {
    super(original.status(), original.headers(), body, original.file());
    this.delivery = delivery;
  }

  public EditableResponse delivered(Delivery how) {
    return new EditableResponse(this, body(), how);
  }

  public EditableResponse edited(UnaryOperator<String> edit) {
    return new EditableResponse(this, edit.apply(text()).getBytes(UTF_8), delivery);
  }

  Delivery delivery() {
    return delivery;
  }
}
