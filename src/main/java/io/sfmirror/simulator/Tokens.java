package io.sfmirror.simulator;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The words of a SOQL statement. */
final class Tokens {
  private static final int LONGEST = 100_000;
  private static final Pattern TOKEN =
      Pattern.compile("\\G\\s*+('(?:[^'\\\\]++|\\\\.)*+'|[<>!]=|<>|[=<>(),]|[\\w.:+-]++)");

  private final Deque<String> rest = new ArrayDeque<>();

  Tokens(String soql) {
    if (soql.length() > LONGEST) {
      throw new Refusal(
          "MALFORMED_QUERY", "SOQL statements can not be longer than 100000 characters.");
    }
    Matcher token = TOKEN.matcher(soql);
    int end = 0;
    while (token.find()) {
      rest.add(token.group(1));
      end = token.end();
    }
    if (!soql.substring(end).isBlank()) {
      throw unexpected(soql.substring(end).strip().substring(0, 1));
    }
  }

  static Refusal unexpected(String token) {
    return new Refusal("MALFORMED_QUERY", "unexpected token: " + token);
  }

  String next() {
    if (rest.isEmpty()) {
      throw unexpected("<EOF>");
    }
    return rest.remove();
  }

  /** The next token, which stays. Empty at the end. */
  String peek() {
    return rest.isEmpty() ? "" : rest.element();
  }

  boolean take(String word) {
    if (!word.equalsIgnoreCase(rest.peek())) {
      return false;
    }
    rest.remove();
    return true;
  }

  void expect(String word) {
    if (!take(word)) {
      throw unexpected(next());
    }
  }

  void expectEnd() {
    if (!rest.isEmpty()) {
      throw unexpected(next());
    }
  }
}
