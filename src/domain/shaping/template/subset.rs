//! Rebuilds a parsed template from the constructs that are allowed, with each operand passed through the `weigh`
//! filter.
//!
//! MiniJinja's fuel pays for a list's slots but not for what is in them. Thirty lines of `{% set a = [a, a] %}` cost
//! next to nothing, and one `~` or `in` then walks a billion items unchecked. Weighing first closes that for every
//! operator, filter and test at once, and keeps the compiler from folding constants outside any budget.

use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, Expr, Spanned, Stmt, UnaryOpKind};

use super::{
    TemplateError,
    engine::{FILTERS, WEIGH, WEIGH_IF_WALKED, has_test},
};

/// The compiler recurses once for each level.
const MAX_EXPRESSION_DEPTH: usize = 64;

type Admitted<T> = Result<T, TemplateError>;

pub(super) fn admit<'a>(source: &'a str, template: &Stmt<'a>) -> Admitted<Stmt<'a>> {
    Subset { source, quoting: Quoting::Outside, depth: 0 }.statement(template)
}

/// Where the template's own text has left the JSON.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Outside,
    Inside,
    AfterBackslash,
}

impl Quoting {
    fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (Self::Outside, b'"') | (Self::AfterBackslash, _) => Self::Inside,
            (Self::Inside, b'"') => Self::Outside,
            (Self::Inside, b'\\') => Self::AfterBackslash,
            _ => self,
        }
    }
}

struct Subset<'a> {
    source: &'a str,
    quoting: Quoting,
    depth: usize,
}

/// A node of the same kind and place as `$old`, with these fields.
macro_rules! rebuilt {
    ($kind:ident :: $variant:ident, $old:expr, $node:ident $fields:tt) => {
        $kind::$variant(Spanned::new(ast::$node $fields, $old.span()))
    };
}

impl<'a> Subset<'a> {
    fn statement(&mut self, statement: &Stmt<'a>) -> Admitted<Stmt<'a>> {
        Ok(match statement {
            Stmt::Template(old) => {
                let children = old.children.iter().map(|child| self.statement(child)).collect::<Admitted<_>>()?;
                rebuilt!(Stmt::Template, old, Template { children })
            }
            Stmt::EmitRaw(old) => {
                self.quoting = old.raw.bytes().fold(self.quoting, Quoting::after);
                rebuilt!(Stmt::EmitRaw, old, EmitRaw { raw: old.raw })
            }
            // The value's own quotes would close the string, and leave the data outside it.
            Stmt::EmitExpr(old) if self.quoting != Quoting::Outside => {
                let fix = r#"`{{ }}` writes its own quotes, so it cannot stand inside any; join text with `~`, as in {{ "Order " ~ data.object.id }}"#;
                return self.refuse(old.span(), fix);
            }
            Stmt::EmitExpr(old) => {
                rebuilt!(Stmt::EmitExpr, old, EmitExpr { expr: self.expression(emitted(&old.expr))? })
            }
            Stmt::Set(old) => {
                // A lazy view with a name could be walked again and again.
                let expr = self.through(WEIGH_IF_WALKED, &old.expr)?;
                rebuilt!(Stmt::Set, old, Set { target: self.target(&old.target)?, expr })
            }
            Stmt::IfCond(old) => rebuilt!(
                Stmt::IfCond,
                old,
                IfCond {
                    expr: self.expression(&old.expr)?,
                    true_body: self.branch(old.span(), &old.true_body)?,
                    false_body: self.branch(old.span(), &old.false_body)?,
                }
            ),
            Stmt::ForLoop(old) if old.recursive => return self.refuse(old.span(), "a loop cannot be recursive"),
            Stmt::ForLoop(old) => rebuilt!(
                Stmt::ForLoop,
                old,
                ForLoop {
                    target: self.target(&old.target)?,
                    iter: self.expression(&old.iter)?,
                    filter_expr: old.filter_expr.as_ref().map(|filter| self.expression(filter)).transpose()?,
                    recursive: false,
                    body: self.branch(old.span(), &old.body)?,
                    else_body: self.branch(old.span(), &old.else_body)?,
                }
            ),
            _ => return self.refuse(Span::default(), "the statements are `if`, `for` and `set`"),
        })
    }

    /// Statements that may run any number of times, and so must leave the quoting as they found it.
    fn branch(&mut self, block: Span, body: &[Stmt<'a>]) -> Admitted<Vec<Stmt<'a>>> {
        let before = self.quoting;
        let body = body.iter().map(|statement| self.statement(statement)).collect::<Admitted<_>>()?;
        if self.quoting == before { Ok(body) } else { self.refuse(block, "this block has an unmatched `\"`") }
    }

    fn target(&mut self, target: &Expr<'a>) -> Admitted<Expr<'a>> {
        let mut targets = |items: &[Expr<'a>]| items.iter().map(|item| self.target(item)).collect::<Admitted<_>>();
        Ok(match target {
            Expr::Var(old) => rebuilt!(Expr::Var, old, Var { id: old.id }),
            Expr::List(old) => rebuilt!(Expr::List, old, List { items: targets(&old.items)? }),
            Expr::Tuple(old) => rebuilt!(Expr::Tuple, old, Tuple { items: targets(&old.items)? }),
            _ => return self.refuse(target.span(), "only a plain name can be set"),
        })
    }

    fn expression(&mut self, expression: &Expr<'a>) -> Admitted<Expr<'a>> {
        if self.depth == MAX_EXPRESSION_DEPTH {
            let fix = format!("an expression chains at most {MAX_EXPRESSION_DEPTH} operations; split it with `set`");
            return self.refuse(expression.span(), fix);
        }
        self.depth += 1;
        let admitted = self.operation(expression);
        self.depth -= 1;
        admitted
    }

    /// What is only asked for an attribute, passed along or tested for truth costs the same at any size, and is not weighed.
    fn operation(&mut self, expression: &Expr<'a>) -> Admitted<Expr<'a>> {
        Ok(match expression {
            Expr::Var(old) => rebuilt!(Expr::Var, old, Var { id: old.id }),
            Expr::Const(old) => rebuilt!(Expr::Const, old, Const { value: old.value.clone() }),
            Expr::GetAttr(old) => {
                rebuilt!(Expr::GetAttr, old, GetAttr { expr: self.expression(&old.expr)?, name: old.name })
            }
            Expr::GetItem(old) => rebuilt!(
                Expr::GetItem,
                old,
                GetItem {
                    expr: self.through(WEIGH_IF_WALKED, &old.expr)?,
                    subscript_expr: self.operand(&old.subscript_expr)?
                }
            ),
            // MiniJinja overflows on extreme steps.
            Expr::Slice(old) if old.step.is_some() => {
                return self.refuse(old.span(), "a slice cannot have a step; to go backwards, use `| reverse`");
            }
            Expr::Slice(old) => rebuilt!(
                Expr::Slice,
                old,
                Slice {
                    expr: self.operand(&old.expr)?,
                    start: self.optional(old.start.as_ref())?,
                    stop: self.optional(old.stop.as_ref())?,
                    step: None,
                }
            ),
            Expr::IfExpr(old) => rebuilt!(
                Expr::IfExpr,
                old,
                IfExpr {
                    test_expr: self.expression(&old.test_expr)?,
                    true_expr: self.expression(&old.true_expr)?,
                    false_expr: old.false_expr.as_ref().map(|other| self.expression(other)).transpose()?,
                }
            ),
            Expr::UnaryOp(old) => {
                let op = if matches!(old.op, UnaryOpKind::Not) { UnaryOpKind::Not } else { UnaryOpKind::Neg };
                rebuilt!(Expr::UnaryOp, old, UnaryOp { op, expr: self.expression(&old.expr)? })
            }
            Expr::BinOp(old) => {
                let passes_along = matches!(old.op, BinOpKind::ScAnd | BinOpKind::ScOr);
                let side = if passes_along { Self::expression } else { Self::operand };
                rebuilt!(
                    Expr::BinOp,
                    old,
                    BinOp { op: old.op, left: side(self, &old.left)?, right: side(self, &old.right)? }
                )
            }
            Expr::Compare(old) => {
                let link =
                    |link: &ast::CompareOp<'a>| Ok(ast::CompareOp { op: link.op, expr: self.operand(&link.expr)? });
                let ops = old.ops.iter().map(link).collect::<Admitted<_>>()?;
                rebuilt!(Expr::Compare, old, Compare { expr: self.operand(&old.expr)?, ops })
            }
            Expr::List(old) => rebuilt!(Expr::List, old, List { items: self.operands(&old.items)? }),
            Expr::Tuple(old) => rebuilt!(Expr::Tuple, old, Tuple { items: self.operands(&old.items)? }),
            Expr::Map(old) => {
                rebuilt!(Expr::Map, old, Map { keys: self.operands(&old.keys)?, values: self.operands(&old.values)? })
            }
            Expr::Filter(old) => self.filter(old)?,
            Expr::Test(old) if has_test(old.name) => {
                rebuilt!(
                    Expr::Test,
                    old,
                    Test { name: old.name, expr: self.operand(&old.expr)?, args: self.arguments(&old.args)? }
                )
            }
            Expr::Test(old) => return self.refuse(old.span(), format!("there is no test `{}`", old.name)),
            Expr::Call(old) if matches!(&old.expr, Expr::Var(function) if function.id == "range") => {
                rebuilt!(Expr::Call, old, Call { expr: self.expression(&old.expr)?, args: self.arguments(&old.args)? })
            }
            Expr::Call(old) => {
                return self.refuse(old.span(), "only `range` can be called; use a filter, as in `name | upper`");
            }
        })
    }

    fn filter(&mut self, old: &Spanned<ast::Filter<'a>>) -> Admitted<Expr<'a>> {
        if !FILTERS.contains(&old.name) {
            return self.refuse(old.span(), format!("there is no filter `{}`; use {}", old.name, FILTERS.join(", ")));
        }
        let weigher = if matches!(old.name, "length" | "count" | "default" | "d") { WEIGH_IF_WALKED } else { WEIGH };
        let expr = old.expr.as_ref().map(|input| self.through(weigher, input)).transpose()?;
        Ok(rebuilt!(Expr::Filter, old, Filter { name: old.name, expr, args: self.arguments(&old.args)? }))
    }

    fn arguments(&mut self, arguments: &[CallArg<'a>]) -> Admitted<Vec<CallArg<'a>>> {
        let admit = |argument: &CallArg<'a>| match argument {
            CallArg::Pos(value) => self.operand(value).map(CallArg::Pos),
            CallArg::Kwarg(name, value) => self.operand(value).map(|value| CallArg::Kwarg(name, value)),
            CallArg::PosSplat(value) | CallArg::KwargSplat(value) => {
                self.refuse(value.span(), "write each argument out")
            }
        };
        arguments.iter().map(admit).collect()
    }

    fn operand(&mut self, operand: &Expr<'a>) -> Admitted<Expr<'a>> {
        self.through(WEIGH, operand)
    }

    fn through(&mut self, filter: &'static str, input: &Expr<'a>) -> Admitted<Expr<'a>> {
        let expr = Some(self.expression(input)?);
        Ok(rebuilt!(Expr::Filter, input, Filter { name: filter, expr, args: Vec::new() }))
    }

    fn operands(&mut self, operands: &[Expr<'a>]) -> Admitted<Vec<Expr<'a>>> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn optional(&mut self, operand: Option<&Expr<'a>>) -> Admitted<Option<Expr<'a>>> {
        operand.map(|operand| self.operand(operand)).transpose()
    }

    fn refuse<T>(&self, at: Span, reason: impl Into<String>) -> Admitted<T> {
        Err(TemplateError::at(self.source, at.start_offset as usize, reason))
    }
}

/// Jinja users end with `| tojson` or `| safe` to get what `{{ }}` does here anyway, not to get JSON inside a string.
fn emitted<'e, 'a>(mut expression: &'e Expr<'a>) -> &'e Expr<'a> {
    for name in ["safe", "tojson"] {
        if let Expr::Filter(filter) = expression
            && filter.name == name
            && let Some(input) = &filter.expr
        {
            expression = input;
        }
    }
    expression
}
