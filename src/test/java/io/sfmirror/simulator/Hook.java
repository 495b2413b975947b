package io.sfmirror.simulator;

import java.util.function.Supplier;

/** Sees every request, and may change the org, replace the reply or damage it. */
public interface Hook {
  Hook NONE = (request, normal) -> normal.get();

  Response handle(Request request, Supplier<EditableResponse> normal);
}
