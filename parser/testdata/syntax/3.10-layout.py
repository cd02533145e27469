# A comment comes first.
def f():
    a = (b +
c)
    d = [  # a comment (
  1,
# another
      2]
  # less indented
        # more indented

    e = a.\
b + \
        c
    f = ("a"  # between
  "b")

class A:
	def g(self):
		if a:
		    pass
		else :
			pass  	
	def h(self): pass
if a:
    b
    c
if a:
    if a:
        if a:
            if a:
                if a:
                    if a:
                        if a:
                            if a:
                                if a:
                                    if a:
                                        if a:
                                            if a:
                                                if a:
                                                    if a:
                                                        if a:
                                                            if a:
                                                                if a:
                                                                    if a:
                                                                        if a:
                                                                            if a:
                                                                                if a:
                                                                                    if a:
                                                                                        if a:
                                                                                            if a:
                                                                                                if a:
                                                                                                    if a:
                                                                                                        if a:
                                                                                                            if a:
                                                                                                                if a:
                                                                                                                    if a:
                                                                                                                        if a:
                                                                                                                            if a:
                                                                                                                                if a:
                                                                                                                                    if a:
                                                                                                                                        if a:
                                                                                                                                            if a:
                                                                                                                                                if a:
                                                                                                                                                    if a:
                                                                                                                                                        if a:
                                                                                                                                                            if a:
                                                                                                                                                                if a:
                                                                                                                                                                    if a:
                                                                                                                                                                        if a:
                                                                                                                                                                            if a:
                                                                                                                                                                                if a:
                                                                                                                                                                                    if a:
                                                                                                                                                                                        if a:
                                                                                                                                                                                            if a:
                                                                                                                                                                                                if a:
                                                                                                                                                                                                    if a:
                                                                                                                                                                                                        if a:
                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                                                                                                if a:
                                                                                                                                                                                                                                                                                                                    if a:
                                                                                                                                                                                                                                                                                                                        if a:
                                                                                                                                                                                                                                                                                                                            if a:
                                                                                                                                                                                                                                                                                                                                pass
last
