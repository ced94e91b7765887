% Octave takes every classdef object for false in IF, WHILE, && and ||, without a word. It asks the
% LOGICAL method only of a class that is made this older way. The methods are the same for both.
function G = gbArray(varargin)
G = class(contents(varargin{:}), 'gbArray');
end
