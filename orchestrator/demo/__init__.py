"""The miniature upstream that `rock build demo` builds."""
