package io.sfmirror.describe;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the names in a formula. Salesforce computes the value, so its grammar does not matter. */
public final class FormulaText {
  // Comments and strings are matched in the same pass, as each may hold what opens the other.
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          /\\*.*?\\*/
          | "(?:[^"\\\\]++|\\\\.)*+"
          | '(?:[^'\\\\]++|\\\\.)*+'
          | (?<name>[A-Za-z$][\\w$:.\\#]*+) (?<call>\\s*\\()?
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  private final List<String> paths = new ArrayList<>();
  private final Set<String> functions = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  public FormulaText(String formula) {
    Matcher token = TOKEN.matcher(formula);
    while (token.find()) {
      String name = token.group("name");
      if (name != null) {
        (token.group("call") == null ? paths : functions).add(name);
      }
    }
  }

  /** Such as Amount, Account.Owner.Name or $User.Id. */
  public List<String> paths() {
    return paths;
  }

  /** NOW() is mostly used for its date, so it counts too. */
  public boolean readsToday() {
    return functions.contains("TODAY") || functions.contains("NOW");
  }
}
