"""The grammar of judgments: named rules, built from named fragments, each with fictional examples."""
